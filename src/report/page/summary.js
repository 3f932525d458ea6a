// The top of the page: figures, runtimes and findings.

const LINKAGES = {
  dynamic: ["good", "dynamic in"],
  static: ["error", "static in"],
  both: ["error", "static and dynamic in"],
  dlopen: ["good", "through dlopen in"],
  unknown: ["warning", "linkage unknown in"],
  itself: ["", "shipped as"],
};
const MOST_ROWS = 3;
const LEAST_TOLD_SPAN = 2 ** 31 / 8; // as in show_text.c

function addCard(label, figure, lines, tone = "") {
  const paragraphs = lines.map((line) => element("p", "faint", line));
  // A long tag breaks before its architecture, or between the tags of a set.
  const pieces = figure.split(/(?<=\d_)(?=[a-z])|(?<=[a-z].*\.)(?=[a-z])/);
  const strong = element("strong", "", pieces.flatMap((piece) => [piece, element("wbr", "")]));
  const head = [element("p", "faint", label), strong];
  byId("cards").append(element("div", `panel ${tone}`, head, paragraphs));
}

function addTagCard(facts) {
  const claimed = facts.platform_tags.join(", ");
  if (!facts.earned_tag) return addCard("Platform tag", claimed, []);
  const lacks = facts.binaries.some((binary) =>
    binary.needs.some((need) => need.source === "missing"),
  );
  const label = lacks ? "Best tag, once no dependency is missing" : "Best tag";
  addCard(label, facts.earned_tag, [`Tagged ${claimed}`]);
}

function addHeadroomCard(binaries) {
  const widest = binaries.reduce((a, b) => (b.mapped_span > a.mapped_span ? b : a));
  if (widest.mapped_span < LEAST_TOLD_SPAN) return;
  const isOver = widest.headroom < 0;
  const line = `${baseName(widest.member)} maps ${formatSize(widest.mapped_span)}`;
  const label = isOver ? "Over 2 GiB by" : "Headroom to 2 GiB";
  addCard(label, formatSize(Math.abs(widest.headroom)), [line], isOver ? "error" : "");
}

function addFindingsCard({ path, findings, waived, unexamined_binaries }) {
  const groups = groupBy(findings, (finding) => finding.severity);
  const [worst = "None", ...rest] = groups.map((group) => counted(group.length, group[0].severity));
  if (waived) rest.push(`${waived} waived`);
  const lines = [rest.join(", ")];
  if (unexamined_binaries && !path.endsWith("-any.whl"))
    lines.push("The wheel is not for Linux, macOS or Windows, so its binaries were not examined");
  addCard("Findings", worst, lines, findings[0]?.severity ?? "good");
}

function addRuntimeRows(label, items, describe) {
  if (items.length === 0) return;
  const rows = renderSome(items, 200, (item) => element("div", "", describe(item)), "div");
  if (rows.length > MOST_ROWS + 1) {
    const more = element("summary", "faint", `and ${items.length - MOST_ROWS} more`);
    rows.push(element("details", "", more, rows.splice(MOST_ROWS)));
  }
  byId("runtimes").append(element("dt", "", label), element("dd", "", rows));
}

function showRuntimes(facts) {
  addRuntimeRows("Tag limited by", facts.floors.slice(0, 1), ({ member, reason }) => [
    named(member),
    ` ${reason}`,
  ]);
  const extended = facts.binaries
    .filter((binary) => binary.cpu && binary.cpu_needed.length + binary.cpu_dispatched.length > 0)
    .sort((a, b) => b.cpu_dispatched.length - a.cpu_dispatched.length)
    .sort((a, b) => b.cpu_needed.length - a.cpu_needed.length);
  addRuntimeRows("CPU", extended, ({ member, cpu, cpu_dispatched }) => [
    named(member),
    ` needs ${cpu} `,
    faint(cpu_dispatched.length > 0 ? `(for dispatch: ${cpu_dispatched.join(", ")})` : ""),
  ]);
  for (const uses of groupBy(facts.cuda_linkage, (use) => use.library)) {
    addRuntimeRows(uses[0].library, uses, ({ linkage, member, evidence }) => {
      return [toned(...LINKAGES[linkage]), " ", named(member), " ", faint(evidence.join("; "))];
    });
  }
  const describe = ({ name, member, needed }) => [
    `${name}, ${member ? "in" : "from outside the wheel as"} `,
    named(member ?? needed),
  ];
  addRuntimeRows("OpenMP", facts.openmp, describe);
  addRuntimeRows("BLAS", facts.blas, describe);
  byId("runtimes").hidden = !byId("runtimes").firstChild;
}

const stateFact = ({ member, message }) => (member ? [named(member), ": ", message] : [message]);

function renderFinding(finding) {
  const renderLine = (line) => element("div", "name faint", line);
  const likewise = (finding.likewise ?? []).map((member) => `likewise ${member}`);
  const lines = renderSome([...finding.details, ...likewise], 30, renderLine, "div");
  return element("li", "", stateFact(finding), lines);
}

function renderRule(findings) {
  const [first] = findings;
  const more =
    findings.length > 1 ? faint(` (and ${(findings.length - 1).toLocaleString("en")} more)`) : "";
  const label = element("span", "toned", `${first.severity}[${first.rule}]`);
  const preview = element("span", "preview", stateFact(first), more);
  const summary = element("summary", "", label, " ", preview);
  const list = element("ul", "", renderSome(findings, 50, renderFinding, "li"));
  const remedy = element("p", "", toned("good", "Remedy"), " ", first.remedy);
  const box = element("details", `finding panel ${first.severity}`, summary, list, remedy);
  box.open = first.severity === "error" && findings.length <= 5;
  return box;
}

function showSummary(wheel) {
  const { facts, findings } = wheel;
  document.title = `${facts.project} ${facts.version} · wheelseal`;
  byId("title").append(`${facts.project} ${facts.version}`);
  byId("path").append(baseName(wheel.path));
  if (wheel.error) byId("path").after(element("p", "toned error", wheel.error));
  addFindingsCard(wheel);
  addCard("Size", formatSize(facts.size), [
    `Unpacks to ${formatSize(facts.unpacked_size)} in ${counted(facts.members.length, "file")}`,
  ]);
  addTagCard(facts);
  if (facts.binaries.length > 0) addHeadroomCard(facts.binaries);
  showRuntimes(facts);

  byId("findings").hidden = findings.length === 0;
  const rules = groupBy(findings, ({ severity, rule }) => `${severity} ${rule}`);
  byId("findings").append(...rules.map(renderRule));

  const largest = greatest(facts.gpu_targets, (target) => target.size);
  byId("gpu").hidden = facts.gpu_targets.length === 0;
  const renderTarget = ({ name, size }) => bar(name, size, largest, "green");
  byId("targets").append(...renderSome(facts.gpu_targets, 200, renderTarget, "p"));
}
