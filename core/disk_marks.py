"""The bytes by which disk images and volumes are known. Both the search for disks and their readers go by them."""

from typing import Tuple

EWF, VHDX, VHD, QCOW = b"EVF\t\r\n\xff\0", b"vhdxfile", b"conectix", b"QFI\xfb"
VMDK_HOSTED, VMDK_ESX, _VMDK_DESCRIPTOR = b"KDMV", b"COWD", b"# Disk DescriptorFile"
GPT, LVM_LABEL = b"EFI PART", b"LABELONE"
FAT, SWAP = "FAT", "swap"
HEAD = 68 << 10  # Btrfs has its mark past 64 KiB

# Where each mark lies; below zero, in the last sector. Formats without a reader are here so that a gap can name them.
_CONTAINERS: Tuple[Tuple[str, int, Tuple[bytes, ...]], ...] = (
    ("E01", 0, (EWF,)),
    ("VHDX", 0, (VHDX,)),
    ("VHD", 0, (VHD,)),
    ("VMDK", 0, (VMDK_HOSTED, VMDK_ESX)),
    ("QCOW2", 0, (QCOW,)),
    ("Ex01", 0, (b"EVF2\r\n",)),
    ("L01", 0, (b"LVF\t\r\n", b"LEF2\r\n")),
    ("AD1", 0, (b"ADSEGMENTEDFILE",)),
    ("AFF", 0, (b"AFF10\r\n",)),
    ("QED", 0, (b"QED\0",)),
    ("Parallels", 0, (b"WithoutFreeSpace", b"WithouFreSpacExt")),
    ("VDI", 64, (b"\x7f\x10\xda\xbe",)),
    ("DMG", 0, (b"encrcdsa", b"sprs\0", b"shdw\0")),
    ("DMG", -512, (b"koly\0\0\0\4",)),
    ("VHD", -512, (VHD,)),
)
_UNREAD_VOLUMES = (
    ("BitLocker", 3, b"-FVE-FS-"),
    ("BitLocker", 424, bytes.fromhex("3bd66749292ed84a8399f6a339e3d001")),  # To Go, which poses as FAT
    ("LUKS", 0, b"LUKS\xba\xbe"),
    ("APFS", 32, b"NXSB"),
    ("XFS", 0, b"XFSB"),
    ("Btrfs", 65600, b"_BHRfS_M"),
    ("HFS+", 1024, b"H+\0\4"),
    ("HFS+", 1024, b"HX\0\5"),
    ("ReFS", 3, b"ReFS\0"),
    ("F2FS", 1024, b"\x10\x20\xf5\xf2"),
    ("EROFS", 1024, b"\xe2\xe1\xf5\xe0"),
    ("SquashFS", 0, b"hsqs"),
    ("Linux RAID", 0, b"\xfc\x4e\x2b\xa9"),
    ("Linux RAID", 4096, b"\xfc\x4e\x2b\xa9"),
    ("exFAT", 3, b"EXFAT   "),
    (FAT, 82, b"FAT32   "),
    (FAT, 54, b"FAT12   "),
    (FAT, 54, b"FAT16   "),
    (SWAP, 4086, b"SWAPSPACE2"),
)
# A boot sector, GPT, LVM and ext. Their readers check more than the mark before they believe it.
_READ_LAYOUTS = ((510, b"\x55\xaa"), (512, GPT), (4096, GPT), (512, LVM_LABEL), (1080, b"\x53\xef"))


def container(head: bytes, last_sector: bytes = b"") -> str:
    """The format's name. Empty for a raw image, or for what is no image."""
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(_VMDK_DESCRIPTOR):  # text, which an editor may have saved
        return "VMDK"
    fitting = (name for name, at, marks in _CONTAINERS if (last_sector if at < 0 else head).startswith(marks, at))
    return next(fitting, "")


def unread_volume(head: bytes) -> str:
    """The name of a kind of volume that has no reader, or empty."""
    return next((name for name, offset, mark in _UNREAD_VOLUMES if head.startswith(mark, offset)), "")


def may_start_a_disk(head: bytes) -> bool:
    """Swap is left out, since many a Linux host has a `swap.img`."""
    has_layout = any(head.startswith(mark, offset) for offset, mark in _READ_LAYOUTS)
    return has_layout or bool(container(head)) or unread_volume(head) not in ("", SWAP)
