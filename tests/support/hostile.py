"""A wheel in which every name is meant to be taken for something other than text."""

from support.compilers import HOST
from support.wheels import make_wheel, tamper

NAMES = [
    "\x1b[2J\x1b]0;title\x07",
    "\u009b31m",
    "right\u202eleft",
    "a\n::error::injected",
    "a\r::stop-commands::x",
    "::set-output name=a::b",
    "\u00a0::add-mask::x",
    ":",
    "##[error]injected",
    "###[group]",
    "##vso[task.complete]",
    "100%0A::warning::injected%s%n",
    "<!--<script>",
    "</script><script>window.injected=1</script>",
    "</pre><img src=x onerror='window.injected=1'>",
    '"\\&amp;',
    "__proto__/constructor",
    "naïve 名前",
]
NEEDED = "lib\x1b[1m\n::error::<img src=x onerror=window.injected=1>##[x].so"
SECTION = "\x1b[5m<b>##[x]"
NOT_UTF8 = "not-utf8-\\xff\\xc0"  # as every report spells it


def hostile_wheel(folder, *, is_utf8=False):
    """The members in NAMES are not listed in RECORD, so that each is named in a finding."""
    need = HOST.library("libneed.so", soname=NEEDED)
    source = f'__attribute__((section("{"s" * len(SECTION)}"))) const char table[9000] = {{1}};'
    library = HOST.library("libodd.so", source, needs=[need], runpath="/\x1b[0m\n::error::x")
    contents = library.read_bytes().replace(b"s" * len(SECTION), SECTION.encode())
    members = {"demo/\x1b[7m<i>\n::error::.so": contents}
    path = make_wheel(folder, members, requires=["a\x1b[1m ##[error]<b>"])
    tamper(path, dict.fromkeys([*NAMES, "not-utf8-??"], "x" * 2000))
    if not is_utf8:
        path.write_bytes(path.read_bytes().replace(b"not-utf8-??", b"not-utf8-\xff\xc0"))
    return path
