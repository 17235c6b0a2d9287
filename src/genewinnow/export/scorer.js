// Scores one patient. It follows prepare/soundness.py, and reads the same RULES and MODEL as the other scorers.
const CHECKS = MODEL.checks;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const dot = (left, right) => sum(left.map((value, at) => value * right[at]));
const clip = (value, low, high) => Math.min(Math.max(value, low), high);
const isKnown = (value) => !Number.isNaN(value);
const whereKnown = (values, those) => those.filter((_, at) => isKnown(values[at]));
const highest = (values) => values.reduce((most, value) => (value > most ? value : most), -Infinity);
const logged = (values, takeLog) => (takeLog ? values.map((value) => Math.log2(Math.max(value, 1))) : values);
const scaled = (score, scale) => (clip(score, scale.low, scale.high) - scale.centre) / scale.spread;
const signed = (shift) => (shift < 0 ? "" : "+") + shift.toFixed(2);
const refused = (...words) => ({ readings: [], warning: say(...words) });

function median(values) {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function say(key, name = "", value = "", known = "") {
  const parts = { name, value: typeof value === "number" ? Number(value.toPrecision(6)) : value, known };
  return RULES.MESSAGES[key].replace(/\{(\w+)\}/g, (_, part) => parts[part]);
}

// `genes` maps names to numbers, and `clinical` has the text of each clinical column.
function predict(genes, clinical, years) {
  const none = (warning) => ({ score: NaN, risk: "undefined", chances: {}, warning });
  const { points, fault } = clinicalPoints(clinical);
  if (fault) return none(fault);
  const found = examine(watched(genes), sum([...genes.values()].filter(Number.isFinite)));
  if (!found.readings.length) return none(found.warning);
  const scores = found.readings.map((reading) => scoreOf(reading.map(Math.fround), points[0]));
  if (!isKnown(scores[0])) return none(say("undefined"));
  if (new Set(scores.map((score) => score >= MODEL.threshold)).size > 1) return none(found.ifUnsure);
  const chances = MODEL.curve && years > 0 ? chancesOf(scores[0], points[1], years) : {};
  return { score: scores[0], risk: scores[0] >= MODEL.threshold ? "high" : "low", chances, warning: found.warning };
}

const unversioned = (name) => name.replace(/^(ENS[A-Z]*\d{11})\.\d+/, "$1");

function watched(genes) {
  const loose = new Map([...genes].map(([name, value]) => [unversioned(name), value]));
  const lowest = -highest([...genes.values(), CHECKS.lowest].filter(Number.isFinite).map((value) => -value));
  return [...CHECKS.inputs, ...(CHECKS.panel?.genes ?? []), ...(CHECKS.depth?.genes ?? [])]
    .map((name) => genes.get(name) ?? loose.get(unversioned(name)) ?? NaN)
    .map((value) => Math.fround(value === -Infinity ? lowest : value))
    .map((value) => (Number.isFinite(value) ? value : NaN));
}

// What the clinical columns add to the score, and to the competing events' log hazard.
function clinicalPoints(cells) {
  let points = MODEL.clinical?.constants ?? [0, 0];
  for (const [at, column] of (MODEL.clinical?.columns ?? []).entries()) {
    const cell = cells[at].trim();
    if (!cell) return { fault: say("gaps", column.name) };
    const number = numberIn(cell);
    if (column.limits && !(number >= column.limits[0] && number <= column.limits[1])) {
      return { fault: say("value", column.name, cell) };
    }
    const own = column.limits ? column.slopes.map((slope) => slope * number) : column.points[column.categories.indexOf(cell)];
    points = points.map((total, kind) => total + own[kind]);
  }
  return { points };
}

// NaN for a word, and for 1,234, which could be either of two numbers.
function numberIn(text) {
  if (/^-inf(inity)?$/i.test(text)) return -Infinity;
  const plain = /^[1-9]\d{0,2},\d{3}$/.test(text) ? "" : text.replace("\u2212", "-").replace(",", ".");
  return /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
}

// The centred inputs, then any readings that must give the same call. None if the sample is unsound.
function examine(given, total) {
  const known = given.filter(isKnown), count = CHECKS.inputs.length;
  if (known.length >= CHECKS.fewest_alike && new Set(known).size === 1) return refused("flat");
  const isCode = (value) => value < (CHECKS.least ?? -Infinity), first = given.findIndex(isCode);
  if (given.filter(isCode).length > Math.max(1, RULES.BELOW_ALL * known.length)) {
    return refused(CHECKS.depth ? "no_counts" : "scale");
  }
  if (first >= 0 && first < count) return refused("value", CHECKS.inputs[first], given[first]);
  let values = given.map((value) => (isCode(value) ? NaN : value));
  if (CHECKS.depth) values = stabilised(CHECKS.depth, values, total);
  if (typeof values === "string") return refused(values);
  const inputs = values.slice(0, count), others = values.slice(count, count + (CHECKS.panel?.genes.length ?? 0));
  return others.filter(isKnown).length < RULES.FEWEST_IN_PANEL ? byInputs(given, inputs) : byPanel(given, inputs, others);
}

// Counts on the log scale, or why they cannot be.
function stabilised(depth, values, total) {
  if (depth.unit === "logged" && highest(values) <= depth.highest_log) {
    values = values.map((value) => Math.fround(Math.round((2 ** value - 1) * 10) / 10));
  }
  const counts = values.slice(-depth.genes.length), positive = values.filter((value) => value > 0);
  if (counts.filter(isKnown).length < depth.fewest) return "no_depth";
  if (!(highest(counts) > 0)) return "shallow";
  if (mean(positive.map(Number.isInteger)) < RULES.FEWEST_WHOLE && depth.unit !== "logged") {
    const perMillion = Math.abs(total - 1e6) < 1e4 && depth.unit !== "per_million";
    if (depth.unit === "whole" || perMillion || highest(positive) <= depth.highest_log) return "no_counts";
  }
  const ratios = counts.map((count, at) => count / depth.geometric_means[at]).filter((ratio) => ratio > 0);
  const factor = Math.exp(median(ratios.map(Math.log))), poisson = 1 + depth.extra_poisson;
  if (factor < depth.shallowest) return "shallow";
  const roots = values.map((value) => Math.sqrt((value / factor) * (depth.dispersion / poisson)));
  return roots.map((root) => Math.asinh(root) * (2 / Math.LN2) + Math.log2(poisson / (4 * depth.dispersion)));
}

// A robust mean of the known values less their means, with what it rests on.
function levelOf(logs, training) {
  const deviations = logs.map((value, at) => value - training.mean[at]).filter(isKnown);
  const sds = whereKnown(logs, training.sd), middle = median(deviations);
  const near = deviations.map((value, at) => clip(value - middle, -RULES.CLIP * sds[at], RULES.CLIP * sds[at]));
  return { rough: middle + mean(near), deviations, sds, near, share: deviations.length / logs.length };
}

function byInputs(given, inputs) {
  const found = read(given, inputs, [0]);
  if (!CHECKS.level || inputs.filter(isKnown).length < RULES.FEWEST_ALIKE) return found;
  const { rough, share } = levelOf(logged(inputs, CHECKS.log2), CHECKS);
  const shift = rough - CHECKS.level.centre, distance = Math.abs(shift) * Math.sqrt(share);
  if (distance > CHECKS.level.far) return refused(found.readings.length ? "level" : "scale", "", signed(shift));
  return distance > CHECKS.level.usual ? unsure(given, inputs, shift) : found;
}

function byPanel(given, inputs, others) {
  const logs = logged(others, CHECKS.log2), { shift, error, moved, odd } = compare(logs);
  const worst = (values) => (({ moved, odd }) => Math.max(moved, odd))(compare(values));
  if (CHECKS.depth) return odd === 2 ? refused("scale") : read(given, inputs, [0]);
  if (!moved && !odd) return read(given, inputs, [0]);
  if (odd && !worst(logged(others, !CHECKS.log2))) {
    return read(given, inputs, [0], say("relogged", "", CHECKS.log2 ? "on" : "not on"), "", !CHECKS.log2);
  }
  const level = mean(logs.filter(isKnown)), isCentred = Math.abs(level) < 1 && mean(CHECKS.panel.mean) - level > 1;
  const readings = RULES.OTHER_LOGS.map((by) => logs.map((value) => value * by));
  if (!logs.some((value) => value <= 0)) readings.push(logs.map(Math.log2));
  const isRescaled = readings.some((reading) => worst(reading) < Math.max(moved, 1));
  if (odd === 2 || (odd && moved === 2) || isCentred || isRescaled) return refused("scale");
  if (moved < 2) return moved ? unsure(given, inputs, shift) : read(given, inputs, [0]);
  const shifts = [shift, shift - error, shift + error];
  return read(given, inputs, shifts, say("corrected", "", signed(shift)), say("close", "", signed(shift)));
}

// A sample's shift from the panel; and whether it, and the rest of its profile, is usual (0) or far (2).
function compare(logs) {
  const panel = CHECKS.panel, { rough, deviations, sds, near, share } = levelOf(logs, panel);
  if (panel.outliers.some((own) => Math.abs(rough - own) < RULES.SAME)) return { moved: 0, odd: 0 };
  const grade = (value, { centre, usual, far }) =>
    [usual, far].filter((limit) => Math.abs(value - centre) * Math.sqrt(share) > limit).length;
  let level = rough, limits = panel.rough_level, tilted;
  if (share >= RULES.WHOLE_PANEL) {
    const typical = median(sds), reach = sds.map((sd) => 2 * RULES.CLIP * Math.max(sd, typical));
    const wide = deviations.map((value, at) => clip(value - rough, -reach[at], reach[at]));
    level += dot(wide, whereKnown(logs, panel.weight));
    limits = panel.level;
    tilted = grade(dot(wide, whereKnown(logs, panel.tilt)), panel.slope);
  } else {
    const means = whereKnown(logs, panel.mean), centre = mean(means), height = means.map((own) => own - centre);
    tilted = grade(dot(near, height) / (dot(height, height) + RULES.FLAT * dot(sds, sds)), panel.rough_slope);
  }
  const shift = level - limits.centre, moved = grade(level, limits);
  const below = mean(logs.filter(isKnown).map((value) => value - shift * (moved > 0) < panel.bottom));
  const spread = Math.log(mean(near.map((value, at) => Math.abs(value) / sds[at])) + 0.01);
  const odd = Math.max(tilted, grade(spread, panel.spread), 2 * (below > RULES.BELOW_ALL));
  return { shift, error: (RULES.OWN_LEVEL * limits.sd) / Math.sqrt(share), moved, odd };
}

const unsure = (given, inputs, shift) => read(given, inputs, [0, shift], "", say("unsure", "", signed(shift)));

// The inputs less each shift, if under the first they are sound.
function read(given, inputs, shifts, note = "", ifUnsure = "", takeLog = CHECKS.log2) {
  const logs = shifts.map((by) => logged(inputs.map((value) => (takeLog ? value * 2 ** -by : value - by)), takeLog));
  const gaps = inputs.map((value) => !isKnown(value)), lost = CHECKS.weight.map((weight, at) => weight * gaps[at]);
  if (sum(lost) > (gaps.every((gap, at) => !gap || CHECKS.gappy[at]) ? CHECKS.most_blank : CHECKS.most_lost)) {
    return refused(sum(gaps) > 1 ? "many_gaps" : "gaps", CHECKS.inputs[lost.indexOf(highest(lost))], sum(gaps));
  }
  const outside = logs[0].map((value, at) => value < CHECKS.low[at] || value > CHECKS.high[at]);
  const harm = logs[0]
    .map((value, at) => Math.abs(value - CHECKS.mean[at]))
    .map((far, at) => (far > CHECKS.wild ? Infinity : outside[at] ? (CHECKS.weight[at] * far) / CHECKS.sd[at] : 0));
  if (sum(harm) > CHECKS.most_lost) {
    if (sum(outside) > Math.max(1, inputs.length / 2)) return refused("scale");
    const worst = harm.indexOf(highest(harm));
    return refused("value", CHECKS.inputs[worst], given[worst]);
  }
  const readings = logs.map((values) => values.map((value, at) => (gaps[at] ? 0 : value - CHECKS.mean[at])));
  return { readings, warning: `${note} ${sum(gaps) ? say("filled", "", sum(gaps)) : ""}`.trim(), ifUnsure };
}

function scoreOf(centred, points) {
  const outputs = MODEL.formulas.map((formula) => evaluate(formula, centred));
  let score = outputs[0];
  if (MODEL.is_vote) {
    const votes = dot(outputs.map((output) => (isKnown(output) ? output >= 0 : 0.5)), MODEL.seats);
    score = votes / sum(MODEL.seats) + dot(MODEL.weights, MODEL.weighted.map((place) => centred[place]));
  }
  return MODEL.clinical ? points + MODEL.clinical.gene_weight * (scaled(score, MODEL.clinical.scale) || 0) : score;
}

const OPERATORS = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b };

// In float32, with denormals flushed to 0, as the model was trained.
function evaluate(formula, centred) {
  const stack = [];
  for (const word of formula.split(" ")) {
    const leaf = word[0] === "x" ? centred[word.slice(1)] : Number(word);
    const value = Math.fround(word in OPERATORS ? OPERATORS[word](...stack.splice(-2)) : leaf);
    stack.push(value * (Math.abs(value) >= 2 ** -126));
  }
  return stack[0];
}

// Survival and, with competing events, incidence: each as its value and its 95% limits, by the delta method.
function chancesOf(score, offset, years) {
  const { causes, times, scale } = MODEL.curve, z = scaled(score, scale);
  const steps = (values) => [0, ...values.map((own, at) => own - (values[at - 1] ?? 0)).filter((_, at) => times[at] <= years)];
  const running = (values, total = 0) => values.map((value) => (total += value));
  const logHazard = (cause) => cause.slope * z + cause.has_terms * offset;
  function variance(cause, derivatives) {
    const pulls = derivatives.map((pull) => pull * Math.exp(logHazard(cause)));
    const bySlope = (cause.has_terms ? logHazard(cause) : z) * dot(pulls, steps(cause.hazards)) - dot(pulls, steps(cause.drifts));
    return dot(pulls.map((pull) => pull ** 2), steps(cause.variances)) + bySlope ** 2 * cause.slope_variance;
  }
  function limits(chance, spread) {
    const reach = (MODEL.curve.z * Math.sqrt(spread)) / (chance * Math.abs(Math.log(chance)));
    const signs = MODEL.curve.has_intervals ? [1, -1] : [];
    return signs.map((sign) => chance ** Math.exp(sign * (Number.isFinite(reach) ? Math.min(reach, 700) : 0)));
  }
  const hazards = causes.map((cause) => steps(cause.hazards).map((step) => step * Math.exp(logHazard(cause))));
  const total = hazards[0].map((_, at) => sum(hazards.map((own) => own[at])));
  const survival = running(total).map((hazard) => Math.exp(-hazard)), last = survival.at(-1);
  if (years > times.at(-1) && last > 0) return {};
  const found = { survival: [last, ...limits(last, sum(causes.map((cause) => variance(cause, survival.map(() => last)))))] };
  if (causes.length > 1) {
    const incidence = running(survival.map((own, at) => (((survival[at - 1] ?? 1) - own) * hazards[0][at]) / (total[at] || 1)));
    const whole = incidence.at(-1), later = incidence.map((own) => whole - own);
    const spread = variance(causes[0], survival.map((own, at) => own - later[at])) + variance(causes[1], later);
    found.incidence = [whole, ...limits(1 - whole, spread).map((limit) => 1 - limit).reverse()];
  }
  return found;
}
