/* `shrink` without a step: what each would save, and the least harmful set of them that fits. A set
 * of offers is a mask, with the least harmful as its lowest bit; so a smaller mask is less harmful.
 */
#include "change/shrink/offers.h"
#include "command/jobs.h"
#include "command/rehearse.h"
#include "command/settings/layer.h"
#include "report/facts.h"

#define FOLDERS_SHOWN 8
#define BOUND_SLACK_PART 50

typedef struct {
    WsOutcome outcome;
    GError *failure; /* why there is none; or NULL */
} Trial;

typedef struct {
    WsJob *job;
    const WsWheel *wheel;
    GPtrArray *offers;  /* WsOffer */
    GHashTable *trials; /* a mask to its Trial */
    guint64 limit;
} Estimator;

static void free_trial(void *trial)
{
    g_clear_error(&((Trial *)trial)->failure);
    g_free(trial);
}

/* Without the offers that a later one replaces. */
static guint simplify(const Estimator *estimator, guint mask)
{
    guint steps = 0;
    for (guint i = estimator->offers->len; i-- > 0;) {
        const WsOffer *offer = estimator->offers->pdata[i];
        if (steps >> offer->step & 1)
            mask &= ~(1U << i);
        steps |= (mask >> i & 1) << offer->step;
    }
    return mask;
}

static GPtrArray *list_options(const Estimator *estimator, guint mask)
{
    GPtrArray *options = ws_strings_new();
    WS_EACH (const WsOffer, offer, estimator->offers)
        if (mask >> offer_index & 1)
            ws_strings_add_all(options, offer->options);
    return options;
}

static const Trial *try_out(const Estimator *estimator, guint mask)
{
    mask = simplify(estimator, mask);
    Trial *trial = g_hash_table_lookup(estimator->trials, &mask);
    if (trial)
        return trial;
    trial = g_new0(Trial, 1);
    g_hash_table_insert(estimator->trials, g_memdup2(&mask, sizeof mask), trial);
    g_autoptr(GPtrArray) options = list_options(estimator, mask);
    ws_job_rehearse(estimator->job, estimator->wheel, options, &trial->outcome, &trial->failure);
    return trial;
}

/* Beyond what sealing the wheel again saves. */
static guint64 gain_of(const Estimator *estimator, guint index)
{
    const Trial *trial = try_out(estimator, 1U << index);
    guint64 sealed = try_out(estimator, 0)->outcome.size;
    return trial->failure ? 0 : sealed - MIN(sealed, trial->outcome.size);
}

/* Steps save hardly more together than apart, which rules out most sets without a rehearsal. */
static bool is_hopeless(const Estimator *estimator, guint mask)
{
    guint64 sealed = try_out(estimator, 0)->outcome.size;
    guint64 gain = sealed / BOUND_SLACK_PART;
    for (guint i = 0; i < estimator->offers->len; i++)
        gain += simplify(estimator, mask) >> i & 1 ? gain_of(estimator, i) : 0;
    return sealed - MIN(sealed, gain) > estimator->limit;
}

static bool is_within_limit(const Estimator *estimator, const Trial *trial)
{
    return !trial->failure && trial->outcome.size + trial->outcome.doubt <= estimator->limit;
}

/* The first offer is the slowest to rehearse, so a set is tried without it first. */
static bool fits(const Estimator *estimator, guint mask)
{
    if (mask == 0 || is_hopeless(estimator, mask))
        return false;
    return (mask & 1 && fits(estimator, mask - 1)) ||
           is_within_limit(estimator, try_out(estimator, mask));
}

/* Adds offers until they fit, and then gives up each that is not needed. If none fit, it is all. */
static guint choose(const Estimator *estimator)
{
    guint mask = 0, count = 0;
    for (; count < estimator->offers->len && !fits(estimator, mask); count++)
        mask |= (guint)(gain_of(estimator, count) > 0) << count;
    if (!fits(estimator, mask))
        return mask;
    for (guint i = g_bit_storage(mask) - 1; i-- > 0;)
        if (fits(estimator, mask & ~(1U << i)))
            mask &= ~(1U << i);
    return mask;
}

static void add_argument(json_t *arguments, const WsOption *option, const char *value)
{
    char *flag = option->letter ? g_strdup_printf("-%c", option->letter)
                                : g_strconcat("--", option->name, NULL);
    json_array_append_new(arguments, ws_json_take_text(flag));
    json_array_append_new(arguments, ws_json_text(value));
}

static json_t *spell_arguments(const GPtrArray *options)
{
    json_t *arguments = json_array();
    WS_EACH (const char, option, options) {
        g_auto(GStrv) pair = g_strsplit(option, "=", 2);
        add_argument(arguments, ws_option_find(pair[0]), pair[1]);
    }
    return arguments;
}

static json_t *describe_step(const Estimator *estimator, guint index)
{
    const WsOffer *offer = estimator->offers->pdata[index];
    const Trial *trial = try_out(estimator, 1U << index);
    json_t *step =
        json_pack("{so ss}", "arguments", spell_arguments(offer->options), "cost", offer->cost);
    if (trial->failure) {
        json_object_set_new(step, WS_KEY(obstacle), ws_json_text(trial->failure->message));
        return step;
    }
    guint64 before = ws_content_size(estimator->wheel->zip->content);
    guint64 after = gain_of(estimator, index) ? MIN(trial->outcome.size, before) : before;
    guint64 unpacked = try_out(estimator, 0)->outcome.unpacked_size;
    json_object_set_new(step, WS_KEY(size), ws_json_count(after));
    json_object_set_new(step, WS_KEY(saving), ws_json_count(before - after));
    json_object_set_new(step, WS_KEY(unpacked_saving),
                        ws_json_count(unpacked - MIN(unpacked, trial->outcome.unpacked_size)));
    return step;
}

static int compare_sizes(const void *a, const void *b)
{
    return WS_COMPARE(ws_fact_count(*(json_t *const *)b, size),
                      ws_fact_count(*(json_t *const *)a, size));
}

/* Two levels deep, since the top one is mostly the package. */
static json_t *describe_folders(const WsWheel *wheel)
{
    json_auto_t *folders = json_array();
    g_autoptr(GHashTable) by_name = ws_table_new(NULL);
    WS_EACH (const WsMember, member, wheel->members) {
        g_auto(GStrv) group = ws_text_capture("(?s)((?:[^/]*/){0,2}).*", member->name);
        const char *name = group && *group[1] ? group[1] : "./";
        json_t *folder = g_hash_table_lookup(by_name, name);
        if (!folder) {
            folder = json_pack("{so si}", "name", ws_json_text(name), "size", 0);
            json_array_append_new(folders, folder);
            g_hash_table_insert(by_name, g_strdup(name), folder);
        }
        json_object_set_new(
            folder, WS_KEY(size),
            ws_json_count(ws_fact_count(folder, size) + ws_member_packed_size(member)));
    }
    json_t *largest = ws_json_sorted(folders, compare_sizes);
    while (json_array_size(largest) > FOLDERS_SHOWN)
        json_array_remove(largest, json_array_size(largest) - 1);
    return largest;
}

/* The wheel often lies where results go by default. */
static void add_destination(json_t *arguments, const WsJob *job)
{
    const WsOption *option = ws_option_find("wheel-dir");
    const char *folder = job->settings->wheel_dir;
    if (job->settings->in_place) {
        add_argument(arguments, ws_option_find("in-place"), NULL);
    } else if (ws_job_writes_beside_input(job)) {
        g_autofree char *below = g_build_filename(folder, "shrunk", NULL);
        add_argument(arguments, option, below);
    } else if (!g_str_equal(folder, option->fallback)) {
        add_argument(arguments, option, folder);
    }
}

/* With the limit, so that the command checks its own result. */
static json_t *describe_command(const Estimator *estimator, guint mask)
{
    const char *path = estimator->job->result->path;
    g_autoptr(GPtrArray) options = list_options(estimator, simplify(estimator, mask));
    WS_EACH (const WsOffer, offer, estimator->offers)
        if (mask >> offer_index & 1 && offer->safeguard)
            ws_strings_add_once(options, offer->safeguard);
    if (ws_settings_name_a_step(estimator->job->settings))
        ws_strings_add(options, "only");
    json_t *arguments = spell_arguments(options);
    json_array_insert_new(arguments, 0,
                          ws_json_take_text(g_strconcat(*path == '-' ? "./" : "", path, NULL)));
    WS_EACH (const WsAssignment, assignment, estimator->job->settings->assignments)
        if (ws_option_guides_steps(assignment->option) && assignment->source == WS_SOURCE_TYPED)
            add_argument(arguments, assignment->option, assignment->value);
    bool is_round = estimator->limit % WS_MIB == 0;
    g_autofree char *limit =
        g_strdup_printf("%" G_GUINT64_FORMAT "%s", estimator->limit / (is_round ? WS_MIB : 1),
                        is_round ? "MiB" : "");
    add_argument(arguments, ws_option_find("max-size"), limit);
    add_destination(arguments, estimator->job);
    return json_pack("{so so}", "arguments", arguments, "size",
                     ws_json_count(try_out(estimator, mask)->outcome.size));
}

static bool require_outcome(const Trial *trial, GError **error)
{
    if (trial->failure)
        g_propagate_error(error, g_error_copy(trial->failure));
    return !trial->failure;
}

static bool advise(const Estimator *estimator, json_t *estimates, GError **error)
{
    guint mask = choose(estimator);
    const Trial *trial = try_out(estimator, mask);
    if (!require_outcome(trial, error))
        return false;
    if (!mask || !is_within_limit(estimator, trial))
        return ws_refuse(error, &ws_rule_size_unreachable,
                         "no command fits %s, since all the steps together leave about %s; %s",
                         ws_size_brief(estimator->limit).text,
                         ws_size_brief(trial->outcome.size).text, ws_rule_size_unreachable.remedy);
    json_object_set_new(estimates, WS_KEY(command), describe_command(estimator, mask));
    return true;
}

bool ws_job_estimate(WsJob *job, const WsWheel *wheel, GError **error)
{
    g_autoptr(GPtrArray) offers = ws_shrink_offers(wheel, job->settings->check.cuda_arch);
    g_autoptr(GHashTable) trials =
        g_hash_table_new_full(g_int_hash, g_int_equal, g_free, free_trial);
    Estimator estimator = {job, wheel, offers, trials, ws_size_limit(&job->settings->check)};
    if (!require_outcome(try_out(&estimator, 0), error))
        return false;
    json_t *steps = json_array();
    for (guint i = 0; i < offers->len; i++)
        json_array_append_new(steps, describe_step(&estimator, i));
    guint64 size = ws_content_size(wheel->zip->content);
    json_t *limit = estimator.limit == WS_UNSET ? NULL : ws_json_count(estimator.limit);
    job->result->estimates = json_pack("{so so* so so}", "size", ws_json_count(size), WS_KEY(limit),
                                       limit, "steps", steps, "folders", describe_folders(wheel));
    return size <= estimator.limit || advise(&estimator, job->result->estimates, error);
}
