/* The warnings and refusals of `shrink`. */
#include "check/table.h"

const WsRule ws_rule_gpu_code_lost = {
    "gpu-code-lost",
    WS_SEVERITY_ERROR,
    "Pruning would leave a wanted GPU without code",
    "Some of the wheel's own code must run on each GPU of --cuda-arch, and no fatbin may lose the "
    "code that it had for one of them. 9.0+PTX, and CMake's 90, also stand for all later GPUs, "
    "which need PTX for 9.0 or earlier.",
    "name GPUs that the wheel has code for, which `wheelseal show` lists",
    .flags = WS_RULE_REFUSAL,
};

const WsRule ws_rule_gpu_driver = {
    "gpu-driver",
    WS_SEVERITY_ERROR,
    "Recompressed GPU code would need a newer driver",
    "Only drivers of CUDA 12.4 (R550) and later read zstd. Code from CUDA 13 needs a newer one "
    "anyway, but code from any CUDA 12 may run on the driver of 12.0. CUDA 13 is known by the "
    "version of a library's cubins, its PTX or its libcudart.",
    "if all your users have such a driver, add --ignore gpu-driver",
};

const WsRule ws_rule_gpu_code_skipped = {
    "gpu-code-skipped",
    WS_SEVERITY_WARNING,
    "Some GPU code is left as it is",
    "A fatbin that is damaged, or of a version that wheelseal does not know, is neither pruned nor "
    "recompressed. A cubin or PTX file that would take over 160 MiB of memory is not recompressed.",
    "see whether cuobjdump can read the library, and build it again if not",
};

const WsRule ws_rule_build_id_missing = {
    "build-id-missing",
    WS_SEVERITY_WARNING,
    "A binary's debug sections cannot be split off",
    "A debugger finds a separate debug file by the binary's build id, and this one has none, "
    "or that of another file. Its "
    "debug sections stay, unless --strip or --strip-debug is given too.",
    "link it with -Wl,--build-id",
};

const WsRule ws_rule_gpu_code_missing = {
    "gpu-code-missing",
    WS_SEVERITY_WARNING,
    "A pruned binary has no code for a wanted GPU",
    "It had none before either, though other files of the wheel have. If only some of its fatbins "
    "have no code for any of the GPUs, that is a note: each keeps its smallest object, which "
    "`check --cuda-arch` reports.",
    "add the GPUs that it is for to --cuda-arch; if it is only for others, --remove it or --ignore "
    "gpu-code-missing",
};

const WsRule ws_rule_size_grown = {
    "size-grown",
    WS_SEVERITY_WARNING,
    "The steps of shrink have made the wheel larger",
    "A file that changes is compressed afresh, perhaps less well than it was. Small cubins also "
    "deflate better together than zstd compresses them one by one.",
    "take only the steps that `wheelseal shrink --estimate` shows a saving for",
};

const WsRule ws_rule_size_unreachable = {
    "size-unreachable",
    WS_SEVERITY_ERROR,
    "No steps of shrink bring the wheel under its limit",
    "All the steps that `shrink` lists leave more than --max-size, or come too close to it for an "
    "estimate from samples to tell.",
    "name fewer GPUs in --cuda-arch, --remove from the largest folders, or move libraries to "
    "another wheel",
    .flags = WS_RULE_REFUSAL,
};
