/* Every rule, in the order of the reports. */
#pragma once

#include "check/rule.h"

// clang-format off
#define WS_EACH_RULE(RULE) \
    RULE(record_stale) RULE(record_format) RULE(zip_structure) RULE(zip_path) \
    RULE(name_mismatch) RULE(metadata_format) RULE(tag_mismatch) RULE(tag_floor) \
    RULE(lib_missing) RULE(requirement_missing) \
    RULE(lib_unverified) RULE(lib_host) RULE(lib_unused) RULE(lib_duplicate) \
    RULE(lib_forbidden) RULE(symbol_forbidden) RULE(symbol_missing) \
    RULE(symbol_unchecked) RULE(version_unlinked) \
    RULE(rpath_unsafe) RULE(page_size) RULE(exec_stack) RULE(interpreter_foreign) \
    RULE(static_tls) RULE(loader_feature) RULE(float_mode) RULE(driver_bundled) \
    RULE(code_signature) RULE(msvc_runtime) \
    RULE(module_invalid) RULE(stable_abi) RULE(binary_missing) RULE(program_mode) \
    RULE(cpu_feature) \
    RULE(openmp_conflict) RULE(cuda_static) RULE(link_required) RULE(cuda_arch) \
    RULE(size_wheel) RULE(size_unpacked) RULE(size_library) RULE(size_growth) RULE(size_reach) \
    RULE(debug_info) RULE(stray_file) RULE(text_order) \
    RULE(top_level) RULE(wheel_empty) RULE(script_missing) RULE(requires_python) \
    RULE(sdist_layout) RULE(sdist_binary) RULE(pypi_upload) RULE(pypi_unknown) \
    RULE(release_version) RULE(release_mismatch) RULE(package_missing) \
    RULE(platform_missing) RULE(minimum_raised) \
    RULE(option_unused) RULE(record_mended) RULE(strip_skipped) RULE(strip_unsafe) RULE(runtime_lookup) \
    RULE(symbol_unverified) RULE(rpath_unverified) RULE(cache_unwritable) RULE(repair_caveat) \
    RULE(lib_not_found) RULE(lib_conflict) RULE(lib_unreachable) RULE(symbol_lost) \
    RULE(edit_forbidden) RULE(nothing_to_repair) \
    RULE(file_unsupported) RULE(member_conflict) RULE(relink_unsafe) \
    RULE(gpu_code_lost) RULE(gpu_driver) RULE(gpu_code_skipped) RULE(build_id_missing) \
    RULE(gpu_code_missing) RULE(size_grown) RULE(size_unreachable)
// clang-format on

#define WS_DECLARE_RULE(name) extern const WsRule ws_rule_##name;
WS_EACH_RULE(WS_DECLARE_RULE)

/* Ends with NULL. */
extern const WsRule *const ws_rules[];

/* The error suggests the nearest id. */
const WsRule *ws_rule_find(const char *id, GError **error);

/* NULL unless `error` is from ws_refuse(). No other error gives exit status 1. */
const WsRule *ws_rule_of_refusal(const GError *error);
