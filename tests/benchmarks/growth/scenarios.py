"""What is timed, along which dimension, and from which size. trial.py explains the steps."""

import binding
import changes
import inputs
import loops
import mail
import processes
from inputs import file, files, kibibytes, words
from trial import Scenario, Step, untimed

SKILL = "---\nname: skill-{0}\ndescription: |\n  Measures the depth\n  at buoy № {0}.\n---\n"

ONE_FILE: list[Step] = [
    "gjc-file publish directory/file <content",
    "gjc-file replace directory/file <content",
    "gjc-file replace --follow directory/file -- cat content",
    "gjc-file commit directory --put file=content",
    "gjc-file recover directory",
    "gjc-file read directory file",
    "gjc-file identify directory/file >identity",
    "gjc-file verify directory/file identity",
    "gjc-file detach directory/file identity aside",
    "gjc-file restore directory/file identity aside",
    "gjc-file unlink directory/file identity",
    untimed("cp content directory/file"),
    binding.identify_and_unlink,
]
ONE_RECORD: list[Step] = [
    "gjc-store put store scope new <value",
    "gjc-store get store scope new",
    changes.list_of_two,
    "gjc-store commit store scope <changes",
    "gjc-store list store scope",
    "gjc-store list --salvage store scope",
    "gjc-store scopes store",
    changes.watch_in_vain("gjc-store", "store", "scope"),
    "gjc-store repair store scope",
    "gjc-store erase store scope new",
]
ONE_MESSAGE: list[Step] = [
    "gjc-mail send mail box <content",
    "gjc-mail list mail",
    "gjc-mail receive mail box",
    mail.send_once,
    untimed("gjc-mail receive mail box"),
    "gjc-mail configure mail box --messages 1000000",
    untimed("gjc-mail configure mail other"),
    "gjc-mail retire mail other",
]
ONE_CLAIM: list[Step] = [
    "gjc-claim take claims new --pid @own-pid --unconfirmed --payload - --json <value >claim",
    "gjc-claim confirm claims @claim:token",
    "gjc-claim get claims new",
    "gjc-claim check claims @claim:token",
    "gjc-claim update claims @claim:token --payload - <value",
    "gjc-claim heartbeat claims @claim:token",
    "gjc-claim same-owner claims new new",
    "gjc-claim inherited claims",
    "gjc-claim list claims",
    "gjc-claim repair claims --all",
    "gjc-claim transfer claims @claim:token --pid @own-pid --json >handed",
    "gjc-claim release claims @handed:token",
    "gjc-claim run claims new --wait -- true",
]
ONE_RECEIPT: list[Step] = [
    "gjc-receipt install ledger new whole -- cp -r tree whole",
    untimed("gjc-receipt uninstall ledger new"),
    untimed("cp -rT tree copy"),
    "gjc-receipt record ledger new @paths",
    "gjc-receipt verify ledger new",
    "gjc-receipt show ledger new",
    "gjc-receipt list ledger",
    "gjc-receipt uninstall ledger new",
]
ONE_PLUGIN: list[Step] = [
    "gjc-registry add bundle",
    "gjc-registry replace bundle",
    "gjc-registry list",
    "gjc-registry disable new",
    "gjc-registry enable new",
    "gjc-registry verify new",
    "gjc-registry fingerprint new",
    "gjc-registry remove new",
]
ONE_LAUNCH: list[Step] = [
    inputs.launch,
    "gjc-owner supervise -- sh -c 'echo $GJC_MANAGED_OWNER_CHILD_TOKEN' @arguments >token",
    inputs.child_token,
    "gjc-owner admit",
]
INDEX: list[Step] = [
    inputs.endpoint,
    "gjc-sessions list",
    "gjc-sessions occupant --all-visible .",
    "gjc-sessions endpoint session-0",
    "gjc-sessions remove-endpoint --all-visible session-0",
    "gjc-sessions register --all-visible new . --pid @own-pid",
    "gjc-sessions heartbeat --all-visible new --pid @own-pid",
    "gjc-sessions unregister --all-visible new --pid @own-pid",
    "gjc-sessions release --all-visible --force session-0",
]

SCENARIOS = [
    Scenario(
        "files beside the lock",
        3000,
        [files("directory/{}")],
        [
            inputs.stale_lock,
            "gjc-lock status directory/a.lock",
            "gjc-lock break directory/a.lock",
            inputs.stale_lock,
            "gjc-lock run directory/a.lock -- true",
            binding.lock,
        ],
    ),
    Scenario("stale locks in a directory", 200, [], [loops.recover_locks, loops.break_locks]),
    Scenario("nested holds of a lock", 2000, [], [binding.nested_lock]),
    Scenario("tasks that want a lock", 10, [], [binding.waiting_tasks]),
    Scenario("KiB in the file", 5000, [kibibytes("content"), file("directory/other")], ONE_FILE),
    Scenario(
        "files in the directory",
        3000,
        [file("content"), files("directory/{}")],
        [*ONE_FILE, "gjc-file sweep directory"],
    ),
    Scenario(
        "files in the batch",
        100,
        [file("content"), file("directory/other"), words("puts", "--put {}=content"), words("removals", "--remove {}")],
        [
            "gjc-file commit directory @puts",
            "gjc-file commit --remove other directory @removals",
            changes.interrupted_batch,
            "gjc-file recover directory",
        ],
    ),
    Scenario("leftovers", 300, [], [files("directory/.gjc-delete-{}", ""), "gjc-file sweep directory"]),
    Scenario("missing files, among as many others", 200, [files("directory/{}")], [loops.unlink_missing]),
    Scenario(
        "KiB in the program",
        5000,
        [kibibytes("program", "#!/bin/sh\n"), untimed("chmod +x program")],
        ["gjc-file image program >image", "gjc-file probe --recorded image"],
    ),
    Scenario(
        "files in the tree",
        500,
        [],
        [
            files("tree/{}"),
            "gjc-file snapshot tree >snapshot",
            "gjc-file compare-tree tree snapshot",
            "gjc-file remove-tree tree snapshot",
        ],
    ),
    Scenario(
        "processes",
        180,
        [],
        [
            processes.siblings,
            "gjc-proc observe @leaf-pid --json >leaf",
            binding.observe,
            "gjc-proc check @root",
            "gjc-proc alive @root",
            "gjc-proc run -- true",
            "gjc-proc list",
            "gjc-proc signal @leaf:identity TERM",
            "gjc-proc wait @leaf:identity",
            "gjc-proc stop --tree @root",
            processes.end_all,
            processes.siblings,
            "gjc-proc stop @leaves",
            processes.end_all,
        ],
    ),
    Scenario(
        "generations of processes",
        100,
        [],
        [processes.chain, "gjc-proc ancestors @leaf-pid", "gjc-proc stop --tree @root", processes.end_all],
    ),
    Scenario(
        "arguments of the process",
        5000,
        [processes.one_with_arguments, words("arguments", "{}")],
        ["gjc-proc inspect @root", "gjc-proc spawn --wait -- true @arguments"],
    ),
    Scenario(
        "variables to set",
        3000,
        [words("settings", "--set V{}=x")],
        ["gjc-proc spawn --wait @settings -- true"],
    ),
    Scenario(
        "skills",
        1000,
        [files(".gjc/skills/skill-{}/SKILL.md", SKILL)],
        [
            "gjc-skills discover",
            "gjc-skills discover --query 'measures depth'",
            "gjc-skills show skill-0",
            "gjc-skills roots",
            "gjc-skills validate .gjc/skills",
            changes.watch_in_vain("gjc-skills"),
            binding.catalog,
        ],
    ),
    Scenario("faulty skills", 1000, [files(".gjc/skills/skill-{}/SKILL.md")], ["gjc-skills diagnostics"]),
    Scenario(
        "KiB in the skill",
        2000,
        [kibibytes(".gjc/skills/skill-0/SKILL.md", SKILL.format(0))],
        ["gjc-skills show skill-0"],
    ),
    Scenario(
        "roots of skills",
        100,
        [files("roots/{0}/skill-{0}/SKILL.md", SKILL), words("options", "--root roots/{}")],
        ["gjc-skills discover @options", "gjc-skills roots @options"],
    ),
    Scenario(
        "plugins",
        100,
        [inputs.bundles(inputs.PLUGINS), untimed("gjc-registry list"), inputs.small_bundle],
        ONE_PLUGIN,
    ),
    Scenario("tools in the bundle", 100, [inputs.large_bundle], ["gjc-registry compile bundle", *ONE_PLUGIN]),
    Scenario(
        "bundles in place, in one transaction",
        300,
        [],
        [inputs.bundles(inputs.PLUGINS), loops.add_plugins(inputs.PLUGINS), loops.change_plugins, loops.remove_plugins],
    ),
    Scenario(
        "bundles to copy, in one transaction",
        50,
        [inputs.bundles("bundles")],
        [loops.add_plugins("bundles"), loops.remove_plugins],
    ),
    Scenario("keys in the scope", 500, [inputs.keys, file("value", "1")], ONE_RECORD),
    Scenario("members of the value", 10000, [inputs.value], ONE_RECORD),
    Scenario(
        "keys in the commit",
        100,
        [changes.lists],
        ["gjc-store commit store scope <puts", untimed("gjc-store erase store scope --all")],
    ),
    Scenario(
        "keys that a commit erases",
        100,
        [changes.lists],
        [inputs.keys, "gjc-store commit store scope <erases"],
    ),
    Scenario("messages waiting", 1000, [mail.messages, file("content", "x")], ONE_MESSAGE),
    Scenario("KiB in the message", 1500, [kibibytes("content")], ONE_MESSAGE),
    Scenario("mailboxes in the directory", 20, [mail.mailboxes, file("content", "x")], ONE_MESSAGE),
    Scenario("messages to receive", 1000, [], [mail.messages, mail.receive_all]),
    Scenario("scopes in the store", 50, [changes.scopes], ["gjc-store scopes store"]),
    Scenario(
        "keys to move or erase",
        100,
        [],
        [inputs.keys, "gjc-store move store scope other", "gjc-store erase store other --all"],
    ),
    Scenario(
        "claims",
        300,
        [processes.one, inputs.claims, file("value", "1")],
        [*ONE_CLAIM, "gjc-claim sweep claims"],
    ),
    Scenario("members of the payload", 10000, [inputs.value], ONE_CLAIM),
    Scenario(
        "claims of a dead owner",
        30,
        [],
        [processes.one, inputs.claims, processes.end_all, "gjc-claim sweep --forget claims"],
    ),
    Scenario("paths in the receipt", 200, [files("tree/{}"), words("paths", "copy/{}")], ONE_RECEIPT),
    Scenario("receipts in the ledger", 200, [inputs.receipts, file("tree"), file("paths", "copy")], ONE_RECEIPT),
    Scenario(
        "KiB in the shared file",
        1000,
        [kibibytes("profile"), file("block")],
        ["gjc-receipt block ledger new profile <block", "gjc-receipt uninstall ledger new"],
    ),
    Scenario("receipts to uninstall", 40, [], [inputs.receipts, loops.uninstall_all]),
    Scenario(
        "earlier launches",
        1000,
        [files("session/owner-lifecycle/child-{}.binding.json"), file("arguments")],
        ONE_LAUNCH,
    ),
    # A binding has at most 64 KiB.
    Scenario("arguments of the owner", 1500, [words("arguments", "x")], ONE_LAUNCH),
    # Both sizes stay below 4 MiB, at which one write also compacts the index.
    Scenario("sessions", 500, [inputs.sessions], INDEX),
    Scenario("events of a session", 500, [inputs.heartbeats], INDEX),
]
