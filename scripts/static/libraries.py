"""Gathers the libraries to link, from the latest point release of this machine's Debian.

Nothing is installed. The target's folder gets:

    sysroot/    the headers and static archives
    sources/    the source packages of those under the LGPL
    copyright/  the terms of each
    versions    their names and versions; written last
"""

import getpass
import os
import platform
import shutil
import sys
from pathlib import Path

from static.target import DEBIAN_ARCHITECTURES, Target, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
PACKAGES = """libc6-dev libdeflate-dev libelf-dev libglib2.0-dev libjansson-dev liblz4-dev
    libpcre2-dev libssl-dev libtomlplusplus-dev libzstd-dev libzycore-dev zlib1g-dev"""
UNDER_LGPL = "glibc", "glib2.0", "elfutils"


def apt_get(target: Target, *arguments: str, cwd: Path) -> None:
    """With lists of its own, apt can see another architecture and sources without being root."""
    state = target.work / "apt"
    settings = {
        "Dir::State": state,
        "Dir::State::Status": os.devnull,
        "Dir::Cache": state,
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": os.devnull,
        "APT::Architecture": DEBIAN_ARCHITECTURES[target.machine],
        "APT::Architectures": DEBIAN_ARCHITECTURES[target.machine],
        "APT::Sandbox::User": getpass.getuser(),
    }
    run("apt-get", *(f"-o{name}={value}" for name, value in settings.items()), *arguments, cwd=cwd)


def list_packages(target: Target) -> None:
    suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
    query = "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", f"Codename: {suite}"
    if not (mirrors := run("apt-get", *query).split()):
        sys.exit("apt knows no mirror of Debian; run `apt-get update`")
    source = f"[signed-by={KEYRING}] {mirrors[0]} {suite} main"
    (target.work / "apt/lists/partial").mkdir(parents=True)
    (target.work / "apt/sources.list").write_text(f"deb {source}\ndeb-src {source}\n")
    apt_get(target, "update", cwd=target.work)


def credit(target: Target, name: str, version: str, terms: Path) -> str:
    """Keeps a library's terms, and returns its line of `versions`."""
    shutil.copy(terms, target.work / "copyright" / name)
    return f"    {name} {version}\n"


def unpack(target: Target, package: str) -> Path:
    downloads = target.work / "downloads"
    apt_get(target, "download", package, cwd=downloads)
    (file,) = downloads.glob(f"{package}_*.deb")
    run("dpkg-deb", "--extract", file, target.sysroot)
    return file


def take_binary(target: Target, package: str) -> str:
    fields = "--showformat=${source:Package} ${source:Version}"
    name, version = run("dpkg-deb", "--show", fields, unpack(target, package)).split()
    if name in UNDER_LGPL:
        cwd = target.work / "sources"
        apt_get(target, "source", "--download-only", f"{name}={version}", cwd=cwd)
    return credit(target, name, version, target.sysroot / "usr/share/doc" / package / "copyright")


def credit_compiler(target: Target) -> str:
    version = run(f"{target.triplet}-gcc", "-dumpfullversion")
    terms = Path(f"/usr/share/doc/gcc-{version.split('.')[0]}-base/copyright")
    return credit(target, "gcc-runtime", version, terms)


def build_libzip(target: Target, source: Path) -> None:
    without = """ENABLE_BZIP2 ENABLE_GNUTLS ENABLE_LZMA ENABLE_MBEDTLS ENABLE_OPENSSL ENABLE_ZSTD
        BUILD_DOC BUILD_EXAMPLES BUILD_REGRESS BUILD_SHARED_LIBS BUILD_TOOLS"""
    target.cmake(source, source / "objects", "install", *(f"-D{x}=OFF" for x in without.split()))


def build_libarchive(target: Target, source: Path) -> None:
    """Its own install would build a shared library too."""
    without = """ACL BZip2 CAT CNG CPIO EXPAT ICONV LIBB2 LIBXML2 LZ4 LZMA OPENSSL PCREPOSIX
        PCRE2POSIX TAR TEST UNZIP WERROR XATTR ZSTD"""
    options = [f"-DENABLE_{feature}=OFF" for feature in without.split()]
    target.cmake(source, source / "objects", "archive_static", *options)
    for header in "archive.h", "archive_entry.h":
        shutil.copy(source / "libarchive" / header, target.sysroot / "usr/include")
    shutil.copy(source / "objects/libarchive/libarchive.a", target.archives)
    (target.archives / "pkgconfig/libarchive.pc").write_text(
        "Name: libarchive\nDescription: libarchive\nVersion: 3\nLibs: -larchive -lz\n"
    )


def build_isal(target: Target, source: Path) -> None:
    places = "--prefix=/usr", f"--libdir=/usr/lib/{target.triplet}"
    goals = "install-libLTLIBRARIES", "install-data"
    run("autoreconf", "--install", "--force", cwd=source)
    run("./configure", f"--host={target.triplet}", "--disable-shared", *places, cwd=source)
    run("make", f"--jobs={os.cpu_count()}", f"DESTDIR={target.sysroot}", *goals, cwd=source)


def build_zydis(target: Target, source: Path) -> None:
    """Its own build would look for Zycore's library, of which it uses only the headers."""
    headers = target.sysroot / "usr/include"
    flags = "-O2", "-DNDEBUG", "-fPIE", "-ffunction-sections", "-fdata-sections"
    paths = f"--sysroot={target.sysroot}", f"-idirafter{headers}", "-Iinclude", "-Isrc"
    run(f"{target.triplet}-gcc", *flags, *paths, "-c", *source.glob("src/*.c"), cwd=source)
    run(f"{target.triplet}-ar", "rcD", target.archives / "libZydis.a", *sorted(source.glob("*.o")))
    shutil.copytree(source / "include/Zydis", headers / "Zydis")


# Debian has no static archive of these, or none that needs only zlib.
BUILDERS = {
    "libzip": build_libzip,
    "libarchive": build_libarchive,
    "libisal": build_isal,
    "zydis": build_zydis,
}


def take_source(target: Target, name: str) -> str:
    print(f"{target.machine}: building {name}", flush=True)
    downloads = target.work / "downloads"
    source = downloads / name
    apt_get(target, "source", "--download-only", name, cwd=downloads)
    run("dpkg-source", "--no-check", "--extract", *downloads.glob(f"{name}_*.dsc"), source)
    BUILDERS[name](target, source)
    version = run("dpkg-parsechangelog", "--show-field=Version", cwd=source)
    return credit(target, name, version, source / "debian/copyright")


def gather(target: Target) -> None:
    """Does nothing if an earlier run finished."""
    versions = target.work / "versions"
    if versions.exists():
        return
    print(f"{target.machine}: downloading the libraries", flush=True)
    shutil.rmtree(target.work, ignore_errors=True)
    for folder in "copyright", "downloads", "sources", "sysroot":
        (target.work / folder).mkdir(parents=True)
    list_packages(target)
    unpack(target, "linux-libc-dev")
    lines = [take_binary(target, package) for package in PACKAGES.split()]
    for library in list(target.sysroot.rglob("*.so")):
        library.unlink()
    lines += [take_source(target, name) for name in BUILDERS]
    versions.write_text("".join(sorted([*lines, credit_compiler(target)])))
