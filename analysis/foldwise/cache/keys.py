"""A job's key: a checksum of its data, its libraries and the author's code that it reaches."""

import dis
import hashlib
import os
import pickle
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from foldwise.cache.files import file_digest, files_digest, files_in
from foldwise.cache.reads import PACKAGE, absolute, is_library

_NUMERICAL = ("numpy", "scipy", "scikit-learn", "pandas")
_MOST_NAMES = 1000  # a longer list is data
_BOOKKEEPING = {"__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "_abc_impl"}


class Key(pickle.Pickler):
    """Pickles a job into a checksum. Code is taken as it is in memory, without its line numbers."""

    def __init__(self, job: Any) -> None:
        self._checksum = hashlib.sha256()
        self.code_files: set[Path] = set()
        self.data_files: set[Path] = set()
        self.named_files: set[Path] = set()
        """Files that an argument or the author's code names. Native code may read them unseen."""
        self._modules: set[str] = set()
        self._reached: list[Any] = []
        super().__init__(self, protocol=5)
        self.fast = True  # equal objects then give equal bytes, whether or not they are shared
        self._paths_are_data = True
        self.dump(job)
        self._note_names(job)
        # A path in the code may be the site's whole folder, or a place to write to.
        self._paths_are_data = False
        for item in self._reached:  # grows as more code is reached
            self.dump(self._parts(item))
        self.dump((sys.version, _versions(self._modules)))
        self.name = self._checksum.hexdigest()

    def write(self, content: Any) -> None:
        self._checksum.update(content.raw() if isinstance(content, pickle.PickleBuffer) else content)

    def reducer_override(self, item: Any) -> Any:
        if isinstance(item, Path) and self._paths_are_data:
            files = files_in(item) if item.is_dir() else [item]
            self.data_files.update(map(absolute, files))
            return list, ([(str(path), file_digest(path)) for path in files],)
        if isinstance(item, ModuleType | FunctionType | type):
            return self._reference(item)
        if isinstance(item, MappingProxyType):
            return dict, (dict(item),)
        if isinstance(item, property):
            return list, ([item.fget, item.fset],)
        if isinstance(item, cached_property):
            return list, ([item.func],)
        # A decorated function is pickled by its name alone.
        if (
            not isinstance(item, MethodType)
            and hasattr(type(item), "__get__")
            and hasattr(item, "__wrapped__")
        ):
            return list, ([type(item).__name__, item.__wrapped__, getattr(item, "__dict__", None)],)
        return NotImplemented

    def _reference(self, item: Any) -> Any:
        """Installed code counts by name and version. The author's is put aside, to be taken apart once."""
        module = item.__name__ if isinstance(item, ModuleType) else str(item.__module__)
        if file := _authors_file(module):
            self.code_files.add(file)
        else:
            self._modules.add(module)
            if isinstance(item, ModuleType):
                return str, (module,)
            if "<" not in item.__qualname__:
                return NotImplemented if isinstance(item, type) else (str, (f"{module} {item.__qualname__}",))
        if not any(item is each for each in self._reached):
            self._reached.append(item)
        return int, (next(index for index, each in enumerate(self._reached) if each is item),)

    def _parts(self, item: Any) -> Any:
        if isinstance(item, ModuleType):
            file = _authors_file(item.__name__)
            compiled = file_digest(file) if file and file.suffix != ".py" else None
            return compiled, {name: value for name, value in vars(item).items() if name[:2] != "__"}
        if isinstance(item, type):
            members = {name: value for name, value in vars(item).items() if name not in _BOOKKEEPING}
            return item.__qualname__, item.__bases__, members
        codes = list(_nested(item.__code__))
        constants = [[each for each in code.co_consts if not isinstance(each, CodeType)] for code in codes]
        parts = [
            [(code.co_code, code.co_names, code.co_varnames, code.co_exceptiontable) for code in codes],
            constants,
            item.__defaults__,
            item.__kwdefaults__,
            vars(item),
            [cell.cell_contents for cell in item.__closure__ or ()],
        ]
        if is_library(item.__code__.co_filename):
            return parts
        for code in codes:
            self._note_imports(code)
        names = dict.fromkeys(name for code in codes for name in code.co_names)
        reached = {name: item.__globals__[name] for name in names if name in item.__globals__}
        named = [constants, reached, item.__defaults__, item.__kwdefaults__, parts[-1]]
        self._note_names(named)
        variables = [name for name in _names(named) if isinstance(name, str) and name.isidentifier()]
        return parts, reached, [os.environ.get(name) for name in variables]

    def _note_names(self, items: Any) -> None:
        names = (name for name in _names(items) if os.path.isfile(name))  # noqa: PTH113 - it takes any text
        self.named_files.update(map(absolute, names))

    def _note_imports(self, code: CodeType) -> None:
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME":
                spec = find_spec(step.argval.partition(".")[0] or "?")
                if not spec or not (spec.origin and (not spec.has_location or is_library(spec.origin))):
                    raise pickle.PicklingError(f"it imports {step.argval} inside a function")
                self._modules.add(step.argval)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _names(items: Any) -> Iterator[str | Path]:
    if isinstance(items, str | Path):
        yield items
    elif isinstance(items, list | tuple | dict) and len(items) < _MOST_NAMES:
        for item in items.values() if isinstance(items, dict) else items:
            yield from _names(item)


def _authors_file(module: str) -> Path | None:
    names = getattr(sys.modules.get(module), "__dict__", {})
    file = names.get("__file__") or next(iter(names.get("__path__", ())), None)
    if file is None:
        return Path(module) if module == "__main__" else None
    return None if is_library(file) else Path(file)


def _versions(modules: set[str]) -> list[Any]:
    tops = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names - {"foldwise"}
    ours = [name for name in modules if name.partition(".")[0] == "foldwise"]
    only_fits = all(name.startswith("foldwise.evaluation.") for name in ours)
    return [
        _package_digest("evaluation" if only_fits else ""),
        *map(_version, _NUMERICAL),
        *(
            getattr(sys.modules.get(top), "__version__", None) or list(libraries_of([top]).values())
            for top in sorted(tops)
        ),
    ]


def libraries_of(modules: list[str]) -> dict[str, str]:
    """The versions of the installed distributions that hold these modules."""
    names = {name for module in modules for name in _distributions().get(module.partition(".")[0], ())}
    return {name: _version(name) for name in sorted(names, key=str.lower)}


_distributions = cache(metadata.packages_distributions)
_version = cache(metadata.version)


@cache
def _package_digest(part: str) -> str:
    return files_digest(path for path in files_in(PACKAGE / part) if path.suffix == ".py")
