/* Rules about how NVIDIA's libraries are linked, and about GPU code. */
#include "binary/gpu/code.h"
#include "binary/gpu/vendor.h"
#include "check/audit.h"
#include "platform/library.h"

static bool is_from_vendor(const WsMember *member)
{
    return ws_binary_is_from_gpu_vendor(member->binary, member->name);
}

static WsLinkage linkage_of(const WsMember *member, WsVendor vendor, GPtrArray *evidence)
{
    return is_from_vendor(member) ? WS_LINKAGE_NONE
                                  : ws_vendor_linkage(vendor, member->binary, evidence);
}

static bool is_static(WsLinkage linkage)
{
    return linkage == WS_LINKAGE_STATIC || linkage == WS_LINKAGE_BOTH;
}

static void find_static_copies(WsAudit *audit)
{
    WS_EACH_NATIVE (member, audit) {
        for (WsVendor vendor = 0; vendor < WS_VENDOR_COUNT; vendor++) {
            WsLinkage linkage = linkage_of(member, vendor, NULL);
            WsFinding *finding = NULL;
            if (is_static(linkage))
                finding = ws_report(audit, member->name, "%s is linked statically%s",
                                    ws_vendor_name(vendor),
                                    linkage == WS_LINKAGE_BOTH ? ", and is also a dependency" : "");
            else if (linkage == WS_LINKAGE_UNKNOWN)
                finding =
                    ws_report_as(audit, WS_SEVERITY_NOTE, member->name,
                                 "the binary may hold a static copy of %s", ws_vendor_name(vendor));
            if (finding)
                linkage_of(member, vendor, finding->details);
        }
    }
}

const WsRule ws_rule_cuda_static = {
    "cuda-static",
    WS_SEVERITY_ERROR,
    "cuDNN or cuBLAS is linked statically",
    "A static copy adds hundreds of megabytes, can lose the library's fastest kernels, and is not "
    "shared with other packages. A copy is known by two independent signs, such as internal "
    "messages and defined functions, so hiding and stripping its symbols makes no difference. "
    "NVIDIA's own libraries and lazy-loading stubs are not copies. One sign alone gives a note.",
    "link the shared library (for PyTorch, USE_STATIC_CUDNN=0 and ATEN_STATIC_CUDA=0)",
    find_static_copies,
};

/* If there is no static copy, returns the first member that opens the library. */
static const WsMember *check_vendor(WsAudit *audit, const char *glob, WsVendor vendor)
{
    const WsMember *opener = NULL;
    bool has_copy = false;
    WS_EACH_NATIVE (member, audit) {
        WsLinkage linkage = linkage_of(member, vendor, NULL);
        if (is_static(linkage)) {
            WsFinding *finding =
                ws_report(audit, member->name,
                          "the binary holds a static copy of %s, despite --require-dynamic %s",
                          ws_vendor_name(vendor), glob);
            linkage_of(member, vendor, finding->details);
            has_copy = true;
        }
        if (!opener && linkage == WS_LINKAGE_DLOPEN)
            opener = member;
    }
    return has_copy ? NULL : opener;
}

/* That cuDNN needs cuBLAS says nothing of how the wheel's own code was linked. */
static bool is_needed(const WsAudit *audit, const char *glob)
{
    WS_EACH_NATIVE (member, audit)
        WS_EACH_LIBRARY (name, member->binary)
            if (ws_library_matches(glob, name) && !is_from_vendor(member))
                return true;
    return false;
}

static void check_required_link(WsAudit *audit, const char *glob)
{
    const WsMember *opener = NULL;
    for (WsVendor vendor = 0; vendor < WS_VENDOR_COUNT; vendor++) {
        const char *library = ws_vendor_library(vendor);
        bool is_named = g_str_has_prefix(glob, library) || ws_library_matches(glob, library);
        const WsMember *found = is_named ? check_vendor(audit, glob, vendor) : NULL;
        opener = opener ? opener : found;
    }
    if (is_needed(audit, glob))
        return;
    if (opener)
        ws_report_as(audit, WS_SEVERITY_NOTE, opener->name,
                     "the binary seems to open %s with dlopen, and no file links it", glob);
    else
        ws_report(audit, NULL, "none of the wheel's own code links %s dynamically", glob);
}

static void check_required_links(WsAudit *audit)
{
    if (audit->in.options->require_dynamic->len > 0 && ws_audit_can_judge_binaries(audit))
        WS_EACH (const char, glob, audit->in.options->require_dynamic)
            check_required_link(audit, glob);
}

const WsRule ws_rule_link_required = {
    "link-required",
    WS_SEVERITY_ERROR,
    "A library is not linked dynamically, as was required",
    "For each --require-dynamic, some file other than a GPU vendor's library must depend on the "
    "library, and none may hold a static copy. Only copies of cuDNN and cuBLAS are recognised. If "
    "one of those two is only opened with dlopen, that is a note.",
    "make sure that the build finds the shared library, and that the feature was not switched off",
    check_required_links,
};

static void find_surplus(WsAudit *audit, const WsMember *member, const GPtrArray *wanted)
{
    WsFinding *finding = NULL;
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, member->binary->gpu_targets) {
        bool is_admitted = false;
        WS_EACH (const char, name, wanted)
            is_admitted |= ws_gpu_target_is_admitted(target->name, name);
        if (g_str_equal(target->name, WS_GPU_UNKNOWN_TARGET)) {
            ws_report_as(audit, WS_SEVERITY_NOTE, member->name,
                         "the ROCm code is compressed as a whole, so its targets are unknown");
        } else if (!is_admitted) {
            if (!finding)
                finding =
                    ws_report(audit, member->name, "the binary has GPU code beyond --cuda-arch %s",
                              audit->in.options->cuda_arch);
            ws_finding_explain(finding, "%s takes %s", target->name,
                               ws_size_exact(target->bytes).text);
        }
    }
}

static void find_lack(WsAudit *audit, const GArray *targets, const char *wanted)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets) {
        if (ws_gpu_target_satisfies(target->name, wanted) ||
            (g_str_equal(target->name, WS_GPU_UNKNOWN_TARGET) && g_str_has_prefix(wanted, "gfx")))
            return;
        g_ptr_array_add(names, target->name);
    }
    g_autofree char *listed = ws_strings_join(names, ", ");
    ws_finding_explain(
        ws_report(audit, NULL, "the wheel's own binaries have no GPU code for %s", wanted),
        "the wheel has %s", names->len ? listed : "no GPU code at all");
}

static void check_targets(WsAudit *audit)
{
    const char *list = audit->in.is_shrunk ? NULL : audit->in.options->cuda_arch;
    g_autoptr(GPtrArray) wanted =
        list && ws_audit_can_judge_binaries(audit) ? ws_gpu_parse_wanted(list, NULL) : NULL;
    if (!wanted)
        return;
    g_autoptr(GArray) targets = ws_gpu_targets_new();
    WS_EACH_NATIVE (member, audit) {
        if (is_from_vendor(member))
            continue;
        find_surplus(audit, member, wanted);
        ws_gpu_targets_add(targets, member->binary->gpu_targets);
    }
    WS_EACH (const char, name, wanted)
        find_lack(audit, targets, name);
}

const WsRule ws_rule_cuda_arch = {
    "cuda-arch",
    WS_SEVERITY_ERROR,
    "The GPU targets are not those of --cuda-arch",
    "The wheel's own files must together have code for each listed target, and for no other. 9.0 "
    "admits sm_90a and PTX for 9.0, and only 9.0+PTX requires the PTX, which must serve later "
    "GPUs. "
    "As in CMake, 90 requires both, and 90-real or 90-virtual one. Features such as xnack are not "
    "compared. NVIDIA's and AMD's "
    "libraries are left out. The targets are read from the fatbin and offload bundle headers, "
    "which do not say whether every kernel is there for every target.",
    "build with the same list in TORCH_CUDA_ARCH_LIST, CMAKE_CUDA_ARCHITECTURES or GPU_TARGETS; "
    "`wheelseal shrink --prune-gpu` removes other CUDA targets afterwards, though a source file "
    "with none of the listed targets keeps one",
    check_targets,
};
