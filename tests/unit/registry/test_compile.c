#include "plugins.h"

#define SHA256_OF_ONE "2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806"

static char *compiled(void)
{
    char *json = NULL;
    OK(gjc_registry_compile("b", &json, &err));
    return taken(json);
}

static char *compiled_with(const char *members)
{
    write_file("b/f", "one\n");
    write_manifest("b", "p", members);
    return compiled();
}

static void check_refused(const char *code)
{
    char *json = NULL;
    FAILS(GJC_ERR_REFUSED, gjc_registry_compile("b", &json, &err));
    CHECK_MSG(gjc_error_code(err) && strcmp(gjc_error_code(err), code) == 0, "%s, not %s: %s\n%s",
              gjc_error_code(err), code, gjc_error_message(err), read_file("b/gajae-plugin.json"));
    CHECK(!json);
}

TEST(an_inline_appendix_has_gjcs_hashes)
{
    write_tide("b");
    const char *json = compiled();
    CHECK_STR(json_at(json, "files"),
              quoted("[{'relativePath':'gajae-plugin.json','sha256':"
                     "'2b50ec18caf31f97e17446bd36662a170ad61fc6c8afb8baad239384e0ce4c6f','bytes':119}]"));
    CHECK_STR(
        json_at(json, "surfaces.systemAppendices.0"),
        quoted("{'extensionId':'system-appendix:tide:tone','name':'tone','content':'Be brief.','contentHash':"
               "'213c22ed7234eb11116e1e88f314c73cb3a019b5c87fe224b6ce5665bd9ec50e','bytes':9}"));
}

TEST(a_tool_a_hook_and_a_server_have_gjcs_hashes_and_key_order)
{
    write_reef("b");
    const char *json = compiled();
    CHECK_STR(json_at(json, "manifestHash"),
              "3971b2be71b441bd201ba2d52b24bd3ef6d000f57191bbb6946fbbe19d593b9d");
    CHECK_STR(json_at(json, "files.1.relativePath"), "t/depth.js");
    CHECK_STR(json_at(json, "files.2.relativePath"), "t/Log.js");
    CHECK_STR(
        json_at(json, "surfaces.tools.0"),
        quoted(
            "{'extensionId':'tool:depth','name':'depth','relativePath':'t/depth.js','sha256':'" SHA256_OF_ONE
            "','schema':{'$schema':'https://json-schema.org/draft/2020-12/schema','properties':{'m':{'type':"
            "['number','null']}},'type':'object'},'schemaHash':"
            "'e2bec38975ca469a2c9efe4dbef07806571da641ba5e3acf7085fe4aac259b5a','implementationHash':"
            "'" SHA256_OF_ONE "','metadataVersion':2}"));
    const char *hash = json_at(json, "files.2.sha256");
    CHECK_STR(json_at(json, "surfaces.hooks.0"),
              quoted(text(
                  "{'extensionId':'hook:tool_call:before:read:log','name':'log','event':'tool_call','target':"
                  "'read','phase':'before','relativePath':'t/Log.js','sha256':'%s','implementationHash':'%s',"
                  "'capabilities':['tool'],'networkDestinations':[],'filesystemRoots':[],'capabilityHash':"
                  "'440f8c73081aa4adcb39b368ae853eefc58873bc7f97503dea62fbe4ca645a59','functionHook':true}",
                  hash, hash)));
    CHECK_STR(
        json_at(json, "surfaces.mcps.0"),
        quoted("{'extensionId':'mcp:maps','name':'maps','transport':'http','configHash':"
               "'f7d2f8e50f5cd98c951979d33fef6d3caf9a34afccbf1a28184cb2da30a04549','config':{'name':'maps',"
               "'transport':'http','url':'https://maps.example/mcp'}}"));
}

TEST(a_subskill_refers_to_shared_tools_and_then_its_own)
{
    write_file("b/g", "one\n");
    write_subskill("b/s.md", "ralplan", "planner", "deep", "tools: [g, ' ', f, ./g]\n");
    const char *json = compiled_with("'subskills':['s.md'],'tools':['f','f']");
    CHECK_HAS(
        json_at(json, "surfaces.subskills.0"),
        quoted("{'extensionId':'subskill:ralplan:planner:deep','name':'sub','description':'Helps.','parent':"
               "'ralplan','phase':'planner','activationArg':'deep','relativePath':'s.md','sha256':'"));
    CHECK_STR(json_at(json, "surfaces.subskills.0.toolRefs.0"),
              quoted("{'extensionId':'subskill-tool:ralplan:planner:deep:f','relativePath':'f',"
                     "'implementationHash':'" SHA256_OF_ONE "'}"));
    CHECK_STR(json_at(json, "surfaces.subskills.0.toolRefs.1.relativePath"), "g");
    CHECK_STR(json_at(json, "surfaces.subskills.0.toolRefs.2.relativePath"), "./g");
    CHECK(!json_at(json, "surfaces.subskills.0.toolRefs.3"));
    CHECK_STR(json_at(json, "surfaces.tools"), "[]");
    CHECK_STR(json_at(json, "files.1.relativePath"), "./g");
    CHECK_STR(json_at(json, "files.4.relativePath"), "s.md");
}

TEST(aliases_and_the_map_of_servers_are_understood)
{
    write_file("b/s.json", "\xEF\xBB\xBF{\"type\":\r\n\"string\"}");
    const char *json = compiled_with(
        "'tools':[{'name':'a','path':'f','schema':null,'input_schema':false,'description':'Does.'},"
        "{'name':'b','path':'f','schemaPath':null,'schema_path':'s.json','schema':true}],"
        "'mcpServers':{'b':{'type':'sse','url':'https://b.example'},'B':{'url':'https://a.example'}},"
        "'agent-appendix':[{'agent':'critic','name':'n','path':'f','sha256':"
        "'2C8B08DA5CE60398E1F19AF0E5DCCC744DF274B826ABE585EABA68C525434806'}]");
    CHECK_HAS(json_at(json, "surfaces.tools.0"), quoted("','description':'Does.','schema':false,"));
    CHECK_STR(json_at(json, "surfaces.tools.1.schema.type"), "string");
    CHECK_STR(json_at(json, "files.2.relativePath"), "s.json");
    CHECK_STR(json_at(json, "surfaces.mcps.0.config"),
              quoted("{'name':'B','transport':'http','url':'https://a.example'}"));
    CHECK_STR(json_at(json, "surfaces.mcps.1.transport"), "sse");
    CHECK_STR(
        json_at(json, "surfaces.agentAppendices.0"),
        quoted("{'extensionId':'agent-appendix:critic:p:n','agent':'critic','name':'n','relativePath':'f',"
               "'contentHash':'" SHA256_OF_ONE "','bytes':4}"));
}

/* Only destinations that are spelt alike count as one. */
TEST(a_grant_is_sorted_and_reduced_to_origins)
{
    const char *json = compiled_with(
        "'hooks':[{'name':'h','event':'e','path':'f','capabilities':['ui','network',"
        "'filesystem.read','ui'],'filesystemRoots':['b','B'],'networkDestinations':"
        "['https://B.example:443/','HTTPS://a.example:8443','https://b.example','https://b.example']}]");
    CHECK_HAS(json_at(json, "surfaces.hooks.0"),
              quoted("'capabilities':['filesystem.read','network','ui'],'"
                     "networkDestinations':['https://a.example:8443',"
                     "'https://b.example','https://b.example'],'filesystemRoots':['B','b'],"));
    write_file("hashed", quoted("{'capabilities':['filesystem.read','network.fetch','ui.notify','ui.status',"
                                "'ui.transform','ui.widget'],'networkDestinations':['https://a.example:8443',"
                                "'https://b.example','https://"
                                "b.example'],'filesystemRoots':['B','b'],'attenuateDownstream':[]}"));
    CHECK_HAS(run("sha256sum hashed").out, json_at(json, "surfaces.hooks.0.capabilityHash"));
    CHECK_STR(json_at(json, "surfaces.hooks.0.extensionId"), "hook:e:::h");
}

#define TOOL(more) "'tools':[{'name':'t','path':'f'," more "}]"
#define HOOK(more) "'hooks':[{'name':'h','path':'f'," more "}]"
#define FETCHES(url) HOOK("'event':'e','capabilities':['network'],'networkDestinations':['" url "']")

TEST(each_fault_of_a_manifest_has_gjcs_code)
{
    static const char *const cases[][2] = {
        {"forbidden_surface", "'extra':1,'agents':[]"},
        {"unsupported_surface", "'mcp':{},'kind':'other'"},
        {"invalid_manifest", "'hooks':{},'kind':'other'"},
        {"invalid_kind", "'kind':'other','name':''"},
        {"invalid_manifest", "'mcps':[],'mcpServers':{}"},
        {"invalid_manifest", "'name':'-p'"},
        {"invalid_manifest", "'name':'a/b'"},
        {"invalid_manifest", "'name':'a\\u0000b'"},
        {"invalid_manifest", "'version':1"},
        {"invalid_manifest", "'subskills':[1]"},
        {"invalid_manifest", "'tools':null"},
        {"invalid_manifest", "'tools':[' ']"},
        {"invalid_manifest", TOOL("'description':'a\\u009bb'")},
        {"invalid_frontmatter", TOOL("'description':' '")},
        {"invalid_manifest", TOOL("'schema_path':null")},
        {"invalid_manifest", HOOK("'event':'e','matcher':'x'")},
        {"invalid_manifest", HOOK("'event':'e','phase':'during'")},
        {"invalid_manifest", "'mcps':[{'name':'m','transport':'ftp'}]"},
        {"invalid_manifest", "'mcps':[{'name':'m','transport':'http','headers':{'a':1}}]"},
        {"invalid_manifest", "'mcpServers':{'m':{}}"},
        {"invalid_manifest", "'mcpServers':{'m':{'url':'u','command':'c'}}"},
        {"invalid_manifest", "'mcpServers':{'m m':{'url':'u'}}"},
        {"unsupported_surface", "'mcpServers':{'m':{'url':'u','env':{}}}"},
        {"unsupported_surface", "'mcpServers':{'m':{'url':'u','args':[]}}"},
        {"invalid_parent", "'agent-appendix':[{'name':'n','content':'c','agent':'boss'}]"},
        {"missing_file", "'tools':['absent']"},
        {"missing_file", "'tools':['f/x']"},
        {"missing_file", "'tools':['f\\u0000']"},
        {"security_policy", "'tools':['.']"},
        {"hash_mismatch", TOOL("'schema':true,'sha256':'00'")},
        {"invalid_schema", TOOL("'schemaPath':'f'")},
        {"invalid_schema", TOOL("'parameters':null")},
        {"invalid_schema", TOOL("'schema':{'type':[]}")},
        {"invalid_schema", TOOL("'schema':{'properties':{'a':{'type':'text'}}}")},
        {"invalid_schema", TOOL("'schema':{'anyOf':[{'not':1}]}")},
        {"invalid_schema", TOOL("'schema':{'required':[1]}")},
        {"invalid_schema", TOOL("'schema':{'enum':{}}")},
        {"invalid_schema", TOOL("'schema':{'minLength':1.5}")},
        {"invalid_schema", TOOL("'schema':{'maxItems':-1}")},
        {"invalid_schema", TOOL("'schema':{'$ref':1}")},
        {"invalid_hook", HOOK("'event':'tool_call','phase':'before'")},
        {"invalid_hook", HOOK("'event':'tool_result','phase':'before'")},
        {"invalid_hook", HOOK("'event':'e','phase':'after'")},
        {"invalid_schema", HOOK("'event':'e','capabilities':['too']")},
        {"invalid_schema", HOOK("'event':'e','capabilities':['']")},
        {"invalid_schema", HOOK("'event':'e','filesystemRoots':['a']")},
        {"invalid_schema", HOOK("'event':'e','capabilities':['filesystem'],'filesystemRoots':['a ']")},
        {"invalid_schema", HOOK("'event':'e','networkDestinations':['https://a.example']")},
        {"invalid_schema", FETCHES("http://a.example")},
        {"invalid_schema", FETCHES("https://a.example/path")},
        {"invalid_schema", FETCHES("https://me:word@a.example")},
        {"invalid_mcp", "'mcps':[{'name':'m','transport':'stdio'}]"},
        {"invalid_mcp", "'mcps':[{'name':'m','transport':'sse','command':'c'}]"},
        {"security_policy", "'mcps':[{'name':'m','transport':'stdio','command':'node','cwd':'f'}]"},
        {"invalid_appendix", "'system_appendix':[{'name':'n'}]"},
        {"invalid_appendix", "'system_appendix':[{'name':'n','path':'f','content':'c'}]"},
        {"invalid_appendix", "'system_appendix':[{'name':'n','content':' \\n'}]"},
        {"invalid_appendix", "'system_appendix':[{'name':'n','path':'empty'}]"},
        {"hash_mismatch", "'system_appendix':[{'name':'n','content':'c','sha256':'" SHA256_OF_ONE "'}]"},
        {"invalid_frontmatter", "'subskills':['f']"},
        {"invalid_frontmatter", "'subskills':['number.md']"},
        {"invalid_parent", "'subskills':['parent.md']"},
        {"invalid_phase", "'subskills':['phase.md']"},
    };
    write_file("b/f", "one\n");
    write_file("b/empty", "");
    write_subskill("b/number.md", "critic", "prompt", "12", "");
    write_subskill("b/parent.md", "boss", "prompt", "a", "");
    write_subskill("b/phase.md", "ultragoal", "prompt", "a", "");
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_manifest("b", "p", cases[i][1]);
        check_refused(cases[i][0]);
    }
    write_file("b/gajae-plugin.json", "{\n  \"kind\": ");
    check_refused("invalid_manifest");
    CHECK_STR(json_at(gjc_error_details(err), "line"), "2");
}

TEST(a_refusal_says_what_to_mend_and_where)
{
    static const char *const cases[][2] = {
        {"tools[0].path is missing", "'tools':[{'name':'t','file':'f'}]"},
        {"mcps[0].transport is missing", "'mcps':[{'name':'m','type':'http'}]"},
        {"system_appendix and agent-appendix", "'agent_appendix':[]"},
        {"has both mcps and mcpServers", "'mcps':[],'mcpServers':{}"},
        {"mcpServers.m has the key \"env\"", "'mcpServers':{'m':{'command':'node','env':{}}}"},
        {"but not both", "'system_appendix':[{'name':'n','path':'f','content':'c'}]"},
        {"the capability \"net\"", HOOK("'event':'e','capabilities':['tool','net']")},
        {"properties.b.anyOf[1].type must be null, boolean,",
         TOOL("'schema':{'properties':{'a':{'type':'string'},'b':{'anyOf':[{},{'type':'int'}]}}}")},
        {"), items.not must be an object", TOOL("'schema':{'items':{'not':1}}")},
        {"named by schemaPath", TOOL("'schema':'s.json'")},
        {"with / and not \\", "'tools':['t\\\\f']"},
        {"an empty path", "'subskills':['']"},
        {"has no frontmatter", "'subskills':['f']"},
        {"planner, critic, deep-interview,", "'subskills':['parent.md']"},
        {"interviewing, handoff or complete", "'subskills':['phase.md']"},
    };
    write_file("b/f", "one\n");
    write_subskill("b/parent.md", "Critic", "prompt", "a", "");
    write_subskill("b/phase.md", "deep-interview", "prompt", "a", "");
    char *json = NULL;
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_manifest("b", "p", cases[i][1]);
        FAILS(GJC_ERR_REFUSED, gjc_registry_compile("b", &json, &err));
        CHECK_HAS(gjc_error_message(err), cases[i][0]);
    }
    FAILS(GJC_ERR_REFUSED, gjc_registry_compile("b/gajae-plugin.json", &json, &err));
    CHECK_HAS(gjc_error_message(err), "b/gajae-plugin.json is no directory");
}

TEST(no_path_leads_out_of_the_bundle)
{
    write_file("secret/f", "one\n");
    write_file("b/real/f", "one\n");
    CHECK(symlink("../secret", "b/out") == 0 && symlink("../secret/f", "b/leak") == 0);
    CHECK(symlink("real/f", "b/alias") == 0 && symlink(absolute("b/real"), "b/in") == 0 &&
          mkfifo("b/pipe", 0600) == 0);
    write_file("b/large", "");
    CHECK(truncate("b/large", (16 << 20) + 1) == 0);
    const char *const cases[][2] = {
        {"missing_file", "../secret/f"}, {"missing_file", absolute("secret/f")}, {"missing_file", "out/f"},
        {"missing_file", "leak"},        {"security_policy", "alias"},           {"security_policy", "pipe"},
        {"security_policy", "large"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_manifest("b", "p", text("'tools':['%s']", cases[i][1]));
        check_refused(cases[i][0]);
    }
    const char *json = compiled_with(text("'tools':['in/f','none/../real/f','%s']", absolute("b/real/f")));
    for (int i = 1; i <= 3; i++)
        CHECK_STR(json_at(json, text("files.%d.sha256", i)), SHA256_OF_ONE);
}

TEST(old_schemas_are_upgraded)
{
    static const char *const cases[][2] = {
        {"{'definitions':{'a':true,'nullable':{}},'$defs':{'a':false},'$ref':'#/definitions/a'}",
         "{'$defs':{'a':false,'nullable':{}},'$ref':'#/$defs/a'}"},
        {"{'$schema':'http://json-schema.org/draft-07/schema#'}",
         "{'$schema':'https://json-schema.org/draft/2020-12/schema'}"},
        {"{'items':[{},false],'additionalItems':{'type':'null'}}",
         "{'items':{'type':'null'},'prefixItems':[{},false]}"},
        {"{'items':[true,{'const':1},{'const':1},false],'prefixItems':[{},{'const':2},{'const':1},{},{}],'"
         "additionalItems':true}",
         "{'prefixItems':[{},{'allOf':[{'const':2},{'const':1}]},{'const':1},false,{}]}"},
        {"{'items':{},'additionalItems':false,'nullable':false}", "{'items':{}}"},
        {"{'dependencies':{'a':['y','x'],'b':{'nullable':true,'type':'null'},'c':['z']},'dependentRequired':{"
         "'a':['x']}}",
         "{'dependentRequired':{'a':['x','y'],'c':['z']},'dependentSchemas':{'b':{'type':'null'}}}"},
        {"{'dependencies':{'a':['x\\u0000y','x\\u0000z','x']},'dependentRequired':{'a':['x\\u0000y']}}",
         "{'dependentRequired':{'a':['x\\u0000y','x\\u0000z','x']}}"},
        {"{'nullable':true,'type':['string']}", "{'type':['string','null']}"},
        {"{'nullable':true,'anyOf':[true]}", "{'anyOf':[true,{'type':'null'}]}"},
        {"{'nullable':true,'anyOf':[{'type':['null']}]}", "{'anyOf':[{'type':['null']}]}"},
        {"{'nullable':true,'enum':[1]}", "{'anyOf':[{'enum':[1]},{'type':'null'}]}"},
        {"{'properties':{'nullable':{'default':{'nullable':true,'b':1,'B':1.0}}}}",
         "{'properties':{'nullable':{'default':{'B':1,'b':1,'nullable':true}}}}"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_STR(json_at(compiled_with(text(TOOL("'schema':{'not':%s}"), cases[i][0])),
                          "surfaces.tools.0.schema.not"),
                  quoted(cases[i][1]));
}

TEST(integer_keys_come_first_in_the_file_but_not_in_the_hash)
{
    const char *json = compiled_with(TOOL("'schema':{'properties':{'9':true,'10':true}}"));
    CHECK_HAS(json, quoted("{'9':true,'10':true}"));
    write_file(
        "hashed",
        quoted(
            "{'$schema':'https://json-schema.org/draft/2020-12/schema','properties':{'10':true,'9':true}}"));
    CHECK_HAS(run("sha256sum hashed").out, json_at(json, "surfaces.tools.0.schemaHash"));
}

static char *nested(const char *key, int depth)
{
    return depth == 0 ? text("{}") : text("{'%s':%s}", key, nested(key, depth - 1));
}

TEST(a_schema_may_nest_64_levels)
{
    CHECK(
        json_at(compiled_with(text(TOOL("'schema':%s"), nested("not", 64))), "surfaces.tools.0.schemaHash"));
    write_manifest("b", "p", text(TOOL("'schema':%s"), nested("not", 65)));
    check_refused("invalid_schema");
}

TEST(what_only_gjc_can_compile_is_deferred_and_no_failure)
{
    const char *const cases[][2] = {
        {"no schema", "'tools':[{'name':'t','path':'f'}]"},
        {"stdio", "'mcpServers':{'m':{'command':'node','args':['f']}}"},
        {"__proto__", TOOL("'schema':{'properties':{'__proto__':true}}")},
        {"surrogate", TOOL("'schemaPath':'lone.json'")},
        {"more levels", text(TOOL("'schema':%s"), nested("default", 251))},
        {"unusual", FETCHES("https://bücher.example")},
        {"YAML", "'subskills':['tabs.md']"},
        {"byte order mark", "'subskills':['marked.md']"},
        {"ASCII", "'tools':['é','f'],'mcpServers':{'m':{'url':'https://a.example'}}"},
    };
    write_file("b/lone.json", "{\"title\":\"\\ud800\"}");
    write_file("b/é", "");
    write_subskill("b/marked.md", "critic", "prompt", "a", "");
    write_file("b/marked.md", text("\uFEFF%s", read_file("b/marked.md")));
    write_subskill("b/tabs.md", "critic", "prompt", "a", "note: \"a\tb\"\n");
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *json = compiled_with(cases[i][1]);
        CHECK_HAS(json_at(json, "deferred"), cases[i][0]);
        CHECK(!json_at(json, "surfaces") && json_at(json, "manifestHash"));
    }
    CHECK_STR(json_at(compiled_with("'tools':['f','é']"), "files.1.relativePath"), "é");
    write_manifest("b", "p",
                   "'tools':[{'name':'t','path':'f'}],'system_appendix':[{'name':'n','path':'absent'}]");
    check_refused("missing_file");
}

TEST_EACH(naming_one_file_again_and_again_is_limited, 2)
{
    write_subskill("b/s.md", "critic", "prompt", "a", "");
    CHECK(truncate("b/s.md", 15 << 20) == 0);
    CHECK_INT(run("(echo true; head -c 15000000 /dev/zero | tr '\\0' ' ') > b/s.json").status, 0);
    const char *item = each ? "'s.md'" : "{'name':'t','path':'s.md','schemaPath':'s.json'}";
    write_manifest("b", "p",
                   text("'%s':[%s,%s,%s,%s,%s]", each ? "subskills" : "tools", item, item, item, item, item));
    char *json = NULL;
    FAILS(GJC_ERR_LIMIT, gjc_registry_compile("b", &json, &err));
}

TEST(a_failing_system_is_never_the_bundles_fault)
{
    write_file("b/s.json", "{\"items\":[{\"nullable\":true}],\"dependencies\":{\"a\":[\"b\"]},"
                           "\"dependentRequired\":{\"a\":[]}}");
    write_subskill("b/s.md", "critic", "prompt", "a", "tools: f\n");
    CHECK(symlink(".", "b/here") == 0);
    const char *expected =
        compiled_with("'subskills':['s.md'],'tools':['here/"
                      "f',{'name':'t','path':'f','schemaPath':'s.json','description':'D'}]," FETCHES(
                          "https://a.example") ",'mcpServers':{'m':{'url':'https://"
                                               "a.example'}},'system_appendix':[{'name':'n','content':'c'}]");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *json = NULL;
        const gjc_status status = FAULTED(&sweep, gjc_registry_compile("b", &json, &err));
        if (status == GJC_OK)
            CHECK_STR(taken(json), expected);
        else
            CHECK_MSG(status == GJC_ERR_IO || status == GJC_ERR_NO_MEMORY, "%s", gjc_error_message(err));
    }
}
