/* An entry in the form that gjc's installer writes. Its hashes come from sha256sum, not from the library. */
#include "plugins.h"

#define BUNDLE ROOT "/kelp"
#define SCHEMA                                                                                      \
    "{'$defs':{'unit':{'type':'string'}},'$schema':'https://json-schema.org/draft/2020-12/schema'," \
    "'properties':{%s,'size':{'maximum':1e+21,'type':['number','null']}},'type':'object'}"
#define NINE "'9':{}"
#define ELEVEN "'11':{'prefixItems':[{'$ref':'#/$defs/unit'}]}"

static char *hash_of(const char *content)
{
    write_file("hashed", content);
    return text("%.64s", run("sha256sum hashed").out);
}

static char *hash_of_file(const char *name)
{
    return hash_of(read_file(text(BUNDLE "/%s", name)));
}

static char *record_of(const char *name)
{
    return text("{'relativePath':'%s','sha256':'%s','bytes':%zu}", name, hash_of_file(name),
                strlen(read_file(text(BUNDLE "/%s", name))));
}

static void write_kelp(void)
{
    write_file(BUNDLE "/cut.js", "cut\n");
    write_file(BUNDLE "/Count.js", "count\n");
    write_file(BUNDLE "/rules.md", "rules\n");
    write_subskill(BUNDLE "/sub/SKILL.md", "ultragoal", "active", "kelp", "");
    write_manifest(
        BUNDLE, "kelp",
        "'subskills':['sub/SKILL.md'],'tools':[{'name':'cut','path':'cut.js','description':'Größe 海 🌿',"
        "'schema':{'type':'object','properties':{'size':{'type':'number','nullable':true,'maximum':1e21},"
        "'11':{'items':[{'$ref':'#/definitions/unit'}]},'9':{}},'definitions':{'unit':{'type':'string'}}}}],"
        "'hooks':[{'name':'count','event':'tool_result','phase':'after','path':'Count.js'}],"
        "'mcps':[{'name':'farm','transport':'sse','url':'https://farm.invalid/'}],"
        "'system_appendix':[{'name':'care','content':'Cut gently.'}],"
        "'agent-appendix':[{'agent':'planner','name':'rules','path':'rules.md'}]");
}

static char *surfaces_of_kelp(void)
{
    const char *tool = hash_of_file("cut.js");
    const char *hook = hash_of_file("Count.js");
    return text(
        "{'subskills':[{'extensionId':'subskill:ultragoal:active:kelp','name':'sub','description':'Helps.',"
        "'parent':'ultragoal','phase':'active','activationArg':'kelp','relativePath':'sub/SKILL.md',"
        "'sha256':'%s','toolRefs':[]}],"
        "'tools':[{'extensionId':'tool:cut','name':'cut','relativePath':'cut.js','sha256':'%s',"
        "'description':'Größe 海 🌿','schema':" SCHEMA ",'schemaHash':'%s','implementationHash':'%s',"
        "'metadataVersion':2}],"
        "'hooks':[{'extensionId':'hook:tool_result:after::count','name':'count','event':'tool_result',"
        "'phase':'after','relativePath':'Count.js','sha256':'%s','implementationHash':'%s'}],"
        "'mcps':[{'extensionId':'mcp:farm','name':'farm','transport':'sse','configHash':'%s',"
        "'config':{'name':'farm','transport':'sse','url':'https://farm.invalid/'}}],"
        "'systemAppendices':[{'extensionId':'system-appendix:kelp:care','name':'care',"
        "'content':'Cut gently.','contentHash':'%s','bytes':11}],"
        "'agentAppendices':[{'extensionId':'agent-appendix:planner:kelp:rules','agent':'planner',"
        "'name':'rules','relativePath':'rules.md','contentHash':'%s','bytes':6}]}",
        hash_of_file("sub/SKILL.md"), tool, NINE "," ELEVEN, hash_of(quoted(text(SCHEMA, ELEVEN "," NINE))),
        tool, hook, hook,
        hash_of(quoted("{'name':'farm','transport':'sse','command':null,'args':null,'cwd':null,"
                       "'url':'https://farm.invalid/','headers':null}")),
        hash_of("Cut gently."), hash_of_file("rules.md"));
}

static char *entry_of_kelp(const char *directory)
{
    return quoted(text("{'name':'kelp','version':'1.0.0','scope':'project','enabled':true,'pluginRoot':'%s',"
                       "'manifestPath':'%s/gajae-plugin.json','manifestHash':'%s',"
                       "'source':{'kind':'path','uri':'/src/kelp','resolvedAt':'2026-03-04T05:06:07.001Z'},"
                       "'installedAt':'2026-03-04T05:06:07.002Z','updatedAt':'2026-03-04T05:06:07.003Z',"
                       "'copiedFiles':[%s,%s,%s,%s,%s],'surfaces':%s,'disabledSurfaceIds':['mcp:farm']}",
                       directory, directory, hash_of_file("gajae-plugin.json"),
                       record_of("gajae-plugin.json"), record_of("Count.js"), record_of("cut.js"),
                       record_of("rules.md"), record_of("sub/SKILL.md"), surfaces_of_kelp()));
}

TEST(a_plugin_that_gjc_installed_is_intact_and_a_read_changes_no_byte)
{
    set_up();
    write_kelp();
    write_registry(entry_of_kelp(absolute(BUNDLE)));
    const char *before = read_file(REGISTRY);
    CHECK_STR(run("gjc-registry list").out, "project  enabled   kelp 1.0.0\n");
    CHECK_STR(read_file(REGISTRY), before);
    const struct outcome verified = run("gjc-registry verify kelp --json");
    CHECK(verified.status == 0 && json_at(verified.out, "intact.4"));
    const char *compiled = run("gjc-registry compile " BUNDLE).out;
    CHECK_STR(json_at(compiled, "surfaces"), json_at(before, "plugins.0.surfaces"));
    CHECK_STR(json_at(compiled, "files"), json_at(before, "plugins.0.copiedFiles"));
}

TEST(a_plugin_that_gjc_installed_elsewhere_changes_only_its_paths)
{
    set_up();
    write_kelp();
    write_registry(entry_of_kelp(absolute("elsewhere/" BUNDLE)));
    CHECK_INT(run("gjc-registry enable kelp && gjc-registry list").status, 0);
    CHECK_STR(json_at(read_file(REGISTRY), "plugins"),
              json_at(text("{\"all\":[%s]}", entry_of_kelp(absolute(BUNDLE))), "all"));
}
