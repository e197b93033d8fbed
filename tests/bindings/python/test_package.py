import ast
import inspect
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import gjc
from gjc import _library
from gjc._native import base
from support import ROOT, Case, not_on_windows, output_of, write

PACKAGE = Path(gjc.__file__).parent

# The exported functions that the package does not call, by the reason.
UNUSED = {
    "subprocess closes the descriptors that a child would share": "receipt_share_lock",
    "Python parses the JSON itself": """error_to_json error_value record_to_json report_to_json store_page_to_json
        value_count value_integer value_item value_member value_parse value_text value_to_path value_type""",
    "the object's JSON has the same": """observation_identity observation_incarnation observation_reason
        observation_status page_matching page_message page_message_count page_notice process_info_argument
        process_info_argument_count process_info_directory process_info_executable process_info_user
        process_table_count process_table_identity process_table_name process_table_parent process_table_pid
        process_table_reason process_verdict_name sessions_row_to_json""",
    "a more general function does the same": "store_begin store_list",
    "the lock is taken in steps, so that Ctrl-C gets through": "lock_acquire",
    "a task waits for the registry as for a store, on a thread": "registry_begin_with_lock registry_open_lock",
}


def exported():
    headers = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("include/gjc/*.h"))
    return set(re.findall(r"^GJC_API [^(]*\bgjc_(\w+)\(", headers, re.MULTILINE))


def used():
    names = set()
    for path in PACKAGE.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Attribute):
                names.add(node.attr.removeprefix("gjc_"))
            elif isinstance(node, ast.Name):
                names.add(node.id)
    for path in PACKAGE.glob("_native/*.py"):
        names.update(re.findall(r'__del__ = \w+\("gjc_(\w+)"\)', path.read_text()))
    return names


class Package(Case):
    def test_every_exported_function_is_used_or_has_a_reason(self):
        self.assertGreater(len(exported()), 337)
        self.assertEqual(exported() - used(), set(" ".join(UNUSED.values()).split()))

    def test_every_status_has_its_own_exception(self):
        statuses = {base.status_name(value).decode() for name, value in vars(base).items() if name.startswith("ERR_")}
        self.assertEqual({kind.status for kind in gjc.Error.__subclasses__()}, statuses - {"pending"})

    def test_every_name_is_typed_and_every_timeout_has_an_asyncio_form(self):
        imports = ast.walk(ast.parse((PACKAGE / "__init__.py").read_bytes()))
        typed = {node.asname for node in imports if isinstance(node, ast.alias)} - {"_call"}
        self.assertEqual(typed, set(gjc.__all__))
        for owner in gjc, *(getattr(gjc, name) for name in gjc.__all__):
            for name, function in inspect.getmembers(owner, inspect.isfunction):
                signature = inspect.signature(function)
                is_block = signature.return_annotation in ("Transaction", "RegistryTransaction", "Install")
                if "timeout" in signature.parameters and not name.startswith("_") and not is_block:
                    self.assertTrue(name.endswith("_async") or hasattr(owner, name + "_async"), name)

    def test_importing_and_locking_load_little(self):
        script = """
            before = set(sys.modules)
            import gjc
            assert not [name for name in sys.modules if name.startswith("gjc._native")]
            with gjc.Lock("a.lock"):
                print(sorted({"json", "typing", "asyncio", "re"} & (set(sys.modules) - before)))"""
        source = "import sys\n" + inspect.cleandoc(script)
        environment = {**os.environ, "PYTHONPATH": str(PACKAGE.parent)}
        self.assertEqual(subprocess.check_output([sys.executable, "-BSc", source], env=environment, text=True), "[]\n")

    def test_a_missing_library_is_one_sentence(self):
        script = "try:\n import gjc\nexcept ImportError as error:\n print(error)"
        write("other.so", "for another processor")
        for library in "missing.so", "other.so":
            environment = {**os.environ, "GJC_LIBRARY": os.path.abspath(library)}
            output = subprocess.check_output([sys.executable, "-Bc", script], env=environment, text=True)
            self.assertRegex(output, r"\Agjc has no libgjc that runs on this platform \(.*\)\.\n\Z")

    def test_a_handle_that_was_finalized_first_is_refused(self):
        script = """
            import gc
            class Late:
                def __del__(self):
                    try:
                        self.root.read("file", 1)
                    except gjc.Invalid:
                        print("refused")
            root = gjc.Root(".")
            gc.collect()
            late = Late()
            late.root, late.itself = root, late
            root._pointer.__del__()
            del root, late
            gc.collect()"""
        self.assertEqual(output_of(script), "refused\n")

    @not_on_windows("fork")
    def test_a_fork_does_not_inherit_a_taken_mutex(self):
        script = """
            import threading, warnings
            warnings.simplefilter("ignore")
            busy, idle, taken = gjc.Process(os.getpid()), gjc.Process(os.getpid()), threading.Event()
            def hold():
                with busy._pointer.mutex:
                    taken.set()
                    threading.Event().wait()
            threading.Thread(target=hold, daemon=True).start()
            taken.wait()
            if os.fork() == 0:
                print(busy.verdict().state, idle.verdict().state, flush=True)
                os._exit(0)
            os.wait()"""
        self.assertEqual(output_of(script), "uncertain alive\n")

    def test_the_wheel_runs_the_examples_of_the_readme_and_the_manual(self):
        write("NOTICE", "terms")
        platform = {"win32": "win_any", "darwin": "macosx_any"}.get(sys.platform, "linux_any")
        backend = [sys.executable, "-B", ROOT / "bindings/python/backend.py", "--platform", platform]
        command = [*backend, "--library", _library._path, "--notice", "NOTICE", "wheels"]
        with zipfile.ZipFile(subprocess.check_output(command, text=True).strip()) as wheel:
            wheel.extractall("site")
        self.assertEqual(Path(f"site/gjc-{gjc.__version__}.dist-info/licenses/NOTICE").read_text(), "terms")
        self.assertTrue(Path("site/gjc/py.typed").exists())
        environment = {**os.environ, "PYTHONPATH": os.path.abspath("site"), "GJC_LIBRARY": ""}
        for index, page in enumerate(["README.md", "bindings/python/README.md", "docs/python.md"]):
            examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
            self.assertTrue(examples)
            os.mkdir(str(index))
            output_of("\n".join(examples), env=environment, cwd=str(index))
