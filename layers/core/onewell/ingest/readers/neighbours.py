"""Keeps a shapefile's files together: on their way to be loaded, they are one ZIP archive."""

import shutil
import tempfile
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from onewell.core.errors import Invalid

NEIGHBOURS = (".dbf", ".shx", ".prj", ".cpg")
"""The files beside a `.shp` that are read with it."""

_UNUSED = (".sbn", ".sbx", ".qix", ".fix", ".qpj", ".qmd", ".qml", ".lyr", ".shp.xml", ".xml", ".ain", ".aih", ".cst")


def belongs_to_shapefile(name: str, names: Container[str]) -> bool:
    """Tell whether a file is a side file of a shapefile or a dBASE table among `names`, which are in lower case."""
    name = name.lower()
    stems = (name.removesuffix(suffix) for suffix in (*NEIGHBOURS, *_UNUSED) if name.endswith(suffix))
    return any(f"{stem}.shp" in names or (name.endswith(".cpg") and f"{stem}.dbf" in names) for stem in stems)


def without_neighbours(paths: Sequence[Path]) -> list[Path]:
    """Leave out the side files of the shapefiles among `paths`, as `wells.*` names them."""
    names = {str(path).lower() for path in paths}
    return [path for path in paths if not belongs_to_shapefile(str(path), names)]


@contextmanager
def zipped_shapefiles(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Give `paths` with each shapefile or dBASE table replaced by a temporary archive of its files, of its name."""
    with tempfile.TemporaryDirectory() as folder:
        yield [_zipped(path, Path(folder, str(number), path.name)) for number, path in enumerate(paths)]


def _zipped(path: Path, to: Path) -> Path:
    if path.suffix.lower() not in (".shp", ".dbf") or not path.is_file():
        return path
    wanted = {f"{path.stem}{suffix}".lower() for suffix in (".shp", *NEIGHBOURS)}
    try:
        if len(files := sorted(each for each in path.parent.iterdir() if each.name.lower() in wanted)) == 1:
            return path
        to.parent.mkdir()
        with ZipFile(to, "w") as archive:
            for file in files:
                # With no times in it, the same files always make the same archive.
                member = ZipInfo(file.name)
                member.compress_type, member.compress_level, member.file_size = ZIP_DEFLATED, 1, file.stat().st_size
                with file.open("rb") as plain, archive.open(member, "w") as packed:
                    shutil.copyfileobj(plain, packed)
    except OSError as error:
        raise Invalid(str(error.filename or path), f"the file cannot be read: {error.strerror}") from error
    return to
