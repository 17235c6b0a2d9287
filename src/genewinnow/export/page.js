// Reads the form, and shows the result. Names reach the page only as text.
const element = (id) => document.getElementById(id);
const fields = [...document.querySelectorAll("#inputs input")];
const clinicalFields = [...document.querySelectorAll("#clinical :is(input, select)")];
const MISSING = /^(|na|nan|null)$/i;
let pasted = new Map(), pasteFault = "";

// Lines of a name and a value, or a bare column in the order of the inputs.
function readPasted() {
  const lines = element("paste").value.split(/\r?\n/).filter((line) => line.trim());
  const isBare = lines.every((line) => isKnown(numberIn(line.trim())) || MISSING.test(line.trim()));
  const delimiter = ["\t", ";", ","].find((own) => lines.every((line) => line.includes(own))) ?? /\s+(?=\S+$)/;
  const rows = lines.map((line, at) => (isBare ? [CHECKS.inputs[at] ?? "", line] : line.split(delimiter)));
  const cells = rows.map((row) => row.map((cell) => cell.trim().replace(/^"(.*)"$/, "$1")));
  pasted = new Map(cells.map(([name, value = ""]) => [name, value]));
  pasteFault = "";
  if (isBare && lines.length && lines.length !== CHECKS.inputs.length) {
    pasteFault = `The column has ${lines.length} values, and the model ${CHECKS.inputs.length} inputs. Paste the names too.`;
  } else if (cells.some((row) => row.length > 2)) {
    pasteFault = "Paste two columns only: the genes' names, and one patient's values.";
  } else if (cells.some(([name, value = ""]) => CHECKS.inputs.includes(name) && pasted.get(name) !== value)) {
    pasteFault = "An input is there twice, with different values. Keep one.";
  }
  const loose = new Map([...pasted].map(([name, value]) => [unversioned(name), value]));
  fields.forEach((field, at) => {
    field.value = pasteFault ? "" : (pasted.get(CHECKS.inputs[at]) ?? loose.get(unversioned(CHECKS.inputs[at])) ?? "");
  });
}

function result(years) {
  const cells = new Map([...pasted, ...fields.map((field, at) => [CHECKS.inputs[at], field.value.trim()])]);
  if (pasteFault) return { warning: pasteFault };
  if (![...cells.values()].some(Boolean)) return { isEmpty: true };
  const word = CHECKS.inputs.find((name) => !MISSING.test(cells.get(name) ?? "") && !isKnown(numberIn(cells.get(name))));
  if (word) return { warning: `Its ${word} is ${cells.get(word)}, which is no plain number. Write it as 1234.5.` };
  const genes = new Map([...cells].map(([name, cell]) => [name, numberIn(cell)]));
  return predict(genes, clinicalFields.map((field) => field.value), years);
}

function percent([chance, ...limits]) {
  const shown = (value) => (value < 0.005 ? "<1%" : value >= 0.995 ? ">99%" : `${Math.round(100 * value)}%`);
  return shown(chance) + (limits.length ? ` (95% interval ${limits.map(shown).join(" to ")})` : "");
}

function show() {
  const years = numberIn(element("years")?.value.trim() ?? "");
  const { score = NaN, risk, chances = {}, warning = "", isEmpty } = result(years);
  const scored = isKnown(score);
  element("result").dataset.risk = scored ? risk : "undefined";
  element("risk").textContent = scored ? (risk === "high" ? "High risk" : "Low risk") : isEmpty ? "Enter a patient's values" : "No score";
  element("score").textContent = scored ? `Score ${score.toFixed(3)}. The risk is high from ${MODEL.threshold.toFixed(3)}.` : "";
  const survival = chances.incidence ? "Free of any event" : "Survival";
  element("survival").textContent = chances.survival ? `${survival} at ${years} years: ${percent(chances.survival)}` : "";
  element("incidence").textContent = chances.incidence ? `Risk of the event by then: ${percent(chances.incidence)}` : "";
  if (scored && MODEL.curve && !chances.survival) {
    element("survival").textContent = `Chances are known only within the follow-up, of ${MODEL.curve.times.at(-1).toFixed(1)} years.`;
  }
  element("warning").textContent = warning;
}

element("paste").addEventListener("input", readPasted);
element("patient").addEventListener("input", show);
element("patient").addEventListener("change", show);
element("patient").addEventListener("submit", (event) => event.preventDefault());
element("clear").addEventListener("click", () => (element("patient").reset(), readPasted(), show()));
show();
