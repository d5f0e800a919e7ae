"""Makes Emscripten's script load, link and call the interpreter in less time. What it links stays the same.

On a repeat visit, this saves a sixth of the time that the page's thread works before the panel is usable.
"""

from pathlib import Path

from pagehand.bundle.cache import cached, digest
from pagehand.bundle.downloads import PYODIDE_FILES

_SCRIPT = "pyodide.asm.mjs"
_LOADING_A_LIBRARY = b"var loadWebAssemblyModule=(binary,flags,libName,localScope,handle)=>{"
_WRAPPING = b";var instance=new WebAssembly.Instance(module,{e:{f:func}})"
_TRAMPOLINE = b"trampolineInstance.exports.trampoline_call"

_REPLACEMENTS = {
    # Only a compiled extension needs the addresses of the interpreter's 8,500 symbols, so they wait for the first one.
    b"updateGOT(origExports);": (b"Module.publishSymbols=()=>{Module.publishSymbols=()=>{};updateGOT(origExports)};"),
    _LOADING_A_LIBRARY: _LOADING_A_LIBRARY + b"Module.publishSymbols();",
    # Some 260 JavaScript functions are each wrapped in a small module. Those with one signature can share it.
    b"new WebAssembly.Module(bytes)" + _WRAPPING: (
        b"(Module.wrappers??={})[sig]??=new WebAssembly.Module(bytes)" + _WRAPPING
    ),
    # Those functions are known by their `sig`. They cannot be in the wasm table, so it need not be read for them.
    b"if(!functionsInTableMap){functionsInTableMap=new WeakMap;updateTableMap(0,wasmTable.length)}": (
        b"functionsInTableMap??=new WeakMap;"
        b"if(!func.sig&&!Module.tableIsRead){Module.tableIsRead=true;updateTableMap(0,wasmTable.length)}"
    ),
    # Nor can Python's trampoline, which is made just before it is added, so it is given a `sig` too.
    b"addFunction(%b)" % _TRAMPOLINE: b'addFunction(Object.assign(%b,{sig:"iiiiii"}))' % _TRAMPOLINE,
    # Text on its way to Python passes through an array. For short text, making a new one is most of the work.
    b"let e=0,r=t.length,n=new Uint32Array(r),": (
        b"let e=0,r=t.length,n=r>4096?new Uint32Array(r):(Module.codePoints??=new Uint32Array(4096)),"
    ),
    # Pyodide runs five lines of source as it starts, and for those the browser would compile all of Python's compiler.
    b"let[r,n]=API.rawRun(": b"let[r,n]=t?[]:API.rawRun(",
    # Each proxy is kept. Collecting one runs a callback, for which Chromium drops a page from its back-forward cache.
    b'API._pyodide._base.eval_code("{}")': b"(API.builtins=API._pyodide._base.builtins).dict()",
    b'API.runPythonInternal("import importlib; importlib")': b'API._pyodide._base.import_module("importlib")',
    b'API.runPythonInternal("import __main__; __main__.__dict__")': b'API.builtins.vars(API.main=o("__main__"))',
    b'API.runPythonInternal("import builtins; builtins.__dict__")': b"API.builtins.vars(API.builtins)",
    # A browser compiles a function that stands in brackets while the script arrives, and off the page's thread.
    # These two make up most of the script.
    b"async function _createPyodideModule(": b"var _createPyodideModule=(async function(",
    b"}export default _createPyodideModule;": b"});export default _createPyodideModule;",
    b"function assignWasmExports(": b"var assignWasmExports=(function(",
    b"}var wasmImports={": b"});var wasmImports={",
}


def tuned(interpreter: Path) -> Path:
    """A copy of Pyodide with these changes. Someone's own build of it, whose script differs, is used as it is.

    The changes move functions to other addresses, so a snapshot must be taken with the script that will restore it.
    """
    files = {name: (interpreter / name).read_bytes() for name in PYODIDE_FILES}
    if any(files[_SCRIPT].count(old) != 1 for old in _REPLACEMENTS):
        return interpreter
    for old, new in _REPLACEMENTS.items():
        files[_SCRIPT] = files[_SCRIPT].replace(old, new)

    def write(folder: Path) -> None:
        for name, content in files.items():
            (folder / name).write_bytes(content)

    return cached(f"tuned-{digest(*files.values())}", write)
