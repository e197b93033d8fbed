"""Skills, and gjc's registry and sessions."""

import asyncio
import json
import os
from functools import partial

import gjc
from support import Case, write


class Skills(Case):
    def setUp(self):
        super().setUp()
        for name in "abcde":
            write(f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: é-{name}\nglobs: ['*.c']\n---\nbody\n")

    def test_pages(self):
        with gjc.Catalog("skills") as catalog:
            names = ["".join(skill["name"] for skill in page["candidates"]) for page in catalog.pages(limit=2)]
            self.assertEqual(names, ["ab", "cd", "e"])
            self.assertEqual(next(catalog.pages("É-C"))["candidates"][0]["description"], "é-c")

    def test_a_skill_outlives_its_catalog(self):
        with gjc.Catalog(gjc.SkillRoot("skills", "project")) as catalog:
            [skill] = catalog.search("É-C")
            found = catalog.find("C")
            self.assertEqual(("c" in catalog, "z" in catalog, len(catalog)), (True, False, 5))
        self.assertRaises(gjc.WrongState, len, catalog)
        gjc.Catalog("skills", ignore=["c"])
        self.assertEqual((skill.name, skill.description, skill.source, skill.hidden), ("c", "é-c", "project", False))
        self.assertEqual((found.conditions, found.frontmatter["globs"]), (["*.c"], ["*.c"]))
        self.assertEqual(found.read_body(), "body\n")
        self.assertEqual((found.path, found.to_dict()["name"]), (os.path.join(found.directory, "SKILL.md"), "c"))

    def test_options_and_diagnostics(self):
        write("home/.claude/skills/z/SKILL.md", "---\nname: z\ndescription: z\n---\n")
        write("home/project/.git/HEAD")
        write("skills/broken/SKILL.md", "no frontmatter")
        options = dict(layouts=["claude"], home="home", directory="home/project", ignore=["a"], disable=["b"])
        catalog = asyncio.run(gjc.Catalog.scan_async("skills", bundled=[gjc.BundledSkill("own", "ours")], **options))
        self.assertEqual([skill.name for skill in catalog], ["c", "d", "e", "own", "z"])
        self.assertTrue(any("broken" in entry.path for entry in catalog.diagnostics))
        self.assertIn(os.path.realpath("skills"), catalog.roots.paths("scanned"))
        self.assertEqual(len(gjc.Catalog(trust_user=False, **options)), 0)
        self.assertRaises(ValueError, gjc.Catalog, layouts=["unknown"])
        self.assertFalse(gjc.validate_skills("skills/broken")["valid"])

    def test_refresh_after_a_watch(self):
        catalog = gjc.Catalog("skills")
        self.assertIs(catalog.refresh(), catalog)
        with catalog.watch(tag="skills") as watch:
            write("skills/f/SKILL.md", "---\ndescription: f\n---\n")
            self.assertEqual(asyncio.run(watch.next_async(20)), "skills")
        self.assertEqual((len(asyncio.run(catalog.refresh_async())), len(catalog)), (6, 5))


class Registry(Case):
    def test_a_plugin_from_add_to_remove(self):
        manifest = {"kind": "gajae-code-plugin", "name": "tide", "version": "1.0.0"}
        write("tide/gajae-plugin.json", json.dumps({**manifest, "system_appendix": [{"name": "a", "content": "b"}]}))
        os.mkdir("agent")
        registry = gjc.Registry(".", agent_directory="agent")
        self.assertEqual(gjc.compile_bundle("tide")["name"], "tide")
        with registry.watch("user") as watch, registry.transaction("user") as transaction:
            transaction.add("tide")
            transaction.disable("tide")
            self.assertEqual((len(transaction.read()), len(registry.read(mode="raw"))), (1, 0))
            self.assert_block_waits(lambda timeout: registry.transaction("user", timeout=timeout))
        self.assertEqual((len(transaction.report.paths("added")), type(watch)), (1, gjc.Watch))
        [plugin] = plugins = registry.read()
        self.assertEqual((plugin.name, plugin.version, plugin.scope, plugin.enabled), ("tide", "1.0.0", "user", False))
        self.assertEqual((os.path.dirname(plugin.directory), len(plugin.fingerprint())), (registry.root("user"), 64))
        self.assertEqual({entry.outcome for entry in plugin.verify()}, {"intact"})
        with registry.watch("user", tag="user") as watch:
            with registry.transaction("user") as transaction:
                transaction.put(plugins.to_dict()["plugins"][0])
                transaction.replace("tide")
                transaction.enable("tide")
            self.assertEqual(watch.next(20), "user")
        self.assertTrue(registry.read("user")[0].enabled)
        with registry.transaction("user") as transaction:
            transaction.remove("tide")
        self.assertEqual(registry.read(), [])


class Sessions(Case):
    def setUp(self):
        super().setUp()
        os.mkdir("agent")
        write("tree/.git/HEAD", "ref: refs/heads/main\n")
        self.sessions = gjc.Sessions("agent", all_visible=True)

    def test_a_session_from_register_to_unregister(self):
        sessions = self.sessions
        with sessions.watch(tag="index") as watch:
            sessions.register("one", "tree", endpoint={"url": "ws://host", "token": "secret"})
            self.assertEqual(watch.next(20), "index")
        asyncio.run(sessions.heartbeat_async("one", idle=True))
        sessions.refresh()
        [row] = sessions
        self.assertEqual(
            (row.id, row.pid, row.live, row.worktree), ("one", os.getpid(), True, os.path.realpath("tree"))
        )
        self.assertEqual((sessions.occupant("tree").session_id, sessions.endpoint("one").token), ("one", "secret"))
        self.assertRaises(gjc.Conflict, sessions.register, "two", "tree")
        self.assertRaises(gjc.Conflict, sessions.release, "one")
        self.assertRaises(gjc.Conflict, sessions.remove_endpoint, "one")
        sessions.unregister("one")
        again = asyncio.run(gjc.Sessions.read_async("agent"))
        self.assertEqual((again.find("one").terminal, again.occupant("tree"), again.damage), (True, None, None))
        self.assertEqual(len(again.to_dict()["sessions"]), len(again))

    def test_a_line_that_is_never_finished(self):
        self.sessions.register("one", "tree")
        salvaging = gjc.Sessions("agent", salvage=True)
        with open("agent/sdk/sessions/index.jsonl", "a") as index:
            index.write('{"version":')
        self.assertRaises(gjc.Corrupt, self.sessions.refresh)
        salvaging.refresh(timeout=0.06)
        self.assertEqual(([row.id for row in salvaging], bool(salvaging.damage)), (["one"], True))

    def test_writers_wait_for_the_lock_of_gjc(self):
        write("agent/sdk/sessions/index.jsonl.lock/info", json.dumps({"pid": os.getpid(), "timestamp": 1}))
        writers = self.sessions.register, self.sessions.register_async
        self.assert_is_a_wait(*(partial(register, "one", "tree") for register in writers))
