"""Making NTFS and ext volumes with the real tools, with nothing mounted, and reading all that one holds."""

import contextlib
import ctypes
import io
import random
import stat
import struct
import subprocess

import support

POINTER = ctypes.c_void_p


def noise(size, seed=1):
    return random.Random(seed).getrandbits(8 * size).to_bytes(size, "little")


def sh(*argv):
    return subprocess.check_output([str(word) for word in argv], stderr=subprocess.STDOUT)


def opened(reader, data, recover=False):
    """A file system over bytes, with what it reports in `problems`."""
    problems = []
    files = reader(io.BytesIO(data), "", problems.append, recover)
    files.problems = problems
    return files


def everything(files, most=1 << 26):
    """Per path a file's bytes, a link's text, or the error. A folder that can be listed has no entry."""
    found, pending = {}, ["/"]
    while pending:
        path = pending.pop()
        try:
            mode = files.lstat(path).st_mode
            if stat.S_ISDIR(mode):
                pending += [files.child(path, name) for name in files.scan(path)[0]]
            else:
                found[path] = files.link_text(path) if stat.S_ISLNK(mode) else files.read(path, most)
        except OSError as error:
            found[path] = error
    return found


def mutants(data, rounds, seed):
    """Copies that are cut, or have a few bytes changed in sectors that hold something."""
    rng = random.Random(seed)
    used = [at for at in range(0, len(data), 512) if len(set(data[at : at + 512])) > 2]
    for _ in range(rounds):
        copy = bytearray(data)
        for _ in range(rng.choice((1, 8, 60))):
            at = rng.choice(used) + rng.randrange(rng.choice((64, 508)))
            patch = rng.choice((b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x01", b"\x80", noise(2, rng.random())))
            copy[at : at + len(patch)] = patch
        yield bytes(copy[: rng.choice(used)] if rng.random() < 0.1 else copy)


def blank_ntfs(image, mebibytes=3, *options):
    with open(str(image), "wb") as file:
        file.truncate(mebibytes << 20)
    sh(support.need("mkntfs"), "-q", "-F", "-Q", *options, image)
    return image


def reparse_link(target, is_junction=True):
    text = target.encode("utf-16-le")
    body = struct.pack("<4H", 0, len(text), len(text) + 2, 0) + (b"" if is_junction else struct.pack("<I", 1))
    return reparse(0xA0000003 if is_junction else 0xA000000C, body + text + bytes(4))


def reparse(tag, body=bytes(16)):
    return struct.pack("<IHH", tag, len(body), 0) + body


class NtfsDriver:
    """Changes a volume through the library of ntfs-3g. Use it in a `with`."""

    def __init__(self, image):
        self._library = _library_of("mkntfs", "libntfs-3g")
        self._volume = self._handle("mount", str(image).encode(), ctypes.c_ulong(0))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._do("umount", self._volume, 0)

    def _handle(self, name, *arguments):
        function = getattr(self._library, "ntfs_" + name)
        function.restype = POINTER
        found = function(*arguments)
        if not found:
            raise OSError(f"ntfs_{name} failed")
        return POINTER(found)

    def _do(self, name, *arguments):
        if getattr(self._library, "ntfs_" + name)(*arguments):
            raise OSError(f"ntfs_{name} failed")

    def _inode(self, path):
        return self._handle("pathname_to_inode", self._volume, None, (path or "/").encode())

    def _pair(self, path):
        """A file and its folder, for the calls that close both."""
        return self._inode(path), self._inode(path.rpartition("/")[0])

    def create(self, path, mode=stat.S_IFREG):
        parent, _, name = path.rpartition("/")
        try:
            folder = self._inode(parent)
        except OSError:
            self.create(parent, stat.S_IFDIR)
            folder = self._inode(parent)
        wide = name.encode("utf-16-le")
        try:
            made = self._handle("create", folder, 0, wide, len(wide) // 2, mode)
        finally:
            self._do("inode_close", folder)
        self._do("inode_close", made)

    def write(self, path, data, at=None):
        """A new file, or with `at` a part of an old one."""
        if at is None:
            self.create(path)
        with contextlib.ExitStack() as stack:
            inode = self._inode(path)
            stack.callback(self._do, "inode_close", inode)
            stream = self._handle("attr_open", inode, 0x80, self._library.AT_UNNAMED, 0)
            stack.callback(self._library.ntfs_attr_close, stream)
            done = 0
            while done < len(data):
                place, rest = ctypes.c_int64((at or 0) + done), ctypes.c_int64(len(data) - done)
                count = self._library.ntfs_attr_pwrite(stream, place, rest, data[done:])
                if count <= 0:
                    raise OSError("the volume is full")
                done += count
            self._library.ntfs_attr_pclose(stream)

    def delete(self, *paths):
        for path in paths:
            wide = path.rpartition("/")[2].encode("utf-16-le")
            self._do("delete", self._volume, path.encode(), *self._pair(path), wide, len(wide) // 2)

    def shorten(self, path, name):
        self._do("set_ntfs_dos_name", *self._pair(path), name.encode(), ctypes.c_size_t(len(name)), 0)

    def set(self, path, what, value):
        """`what` is `attrib`, for the Windows flags, or `reparse_data`."""
        inode = self._inode(path)
        self._do("set_ntfs_" + what, inode, value, ctypes.c_size_t(len(value)), 0)
        self._do("inode_close", inode)


def xpress(data):
    """One chunk as wimlib packs it; unchanged if that saves nothing."""
    library, packer, packed = _library_of("wimlib-imagex", "libwim"), POINTER(), ctypes.create_string_buffer(len(data))
    assert not library.wimlib_create_compressor(1, ctypes.c_size_t(32768), 0, ctypes.byref(packer))
    size = library.wimlib_compress(data, ctypes.c_size_t(len(data)), packed, ctypes.c_size_t(len(data) - 1), packer)
    library.wimlib_free_compressor(packer)
    return packed.raw[:size] or data


def _library_of(program, name):
    return ctypes.CDLL(next(word for word in sh("ldd", support.need(program)).decode().split() if "/" + name in word))
