// @ts-check
"use strict";
// Names and statements come from the source database, so they only ever become text nodes.

/** @typedef {{rule: string, column?: string, message: string, help: string, statement?: string}} Finding */
/**
 * @typedef {{name: string, state: string, detail: string, lagSeconds?: number, heldAt?: string, erasureRisk?: string,
 *   findings: Finding[], error?: {message: string, help: string}}} Table
 */
/** @typedef {Record<string, string | undefined>} Entry */

const MOST_ROWS = 200;
const URGENCY = ["failed", "held", "refused", "in-review", "evolving", "bootstrapping", "pending", "current"];
const search = /** @type {HTMLInputElement} */ (byId("search"));

/** @type {Table[]} */
let tables = [];
let shownDetail = "";

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {number | undefined} seconds */
function roughly(seconds) {
  if (seconds === undefined) return "-";
  if (seconds < 120) return `${Math.round(seconds)}s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)}m`;
  return seconds < 172800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86400)}d`;
}

/** @param {string} path @returns {Promise<any>} */
async function load(path) {
  const answer = await fetch(path);
  if (!answer.ok) throw new Error(await answer.text());
  return answer.json();
}

function chosen() {
  return tables.find(table => [table.name, encodeURIComponent(table.name)].includes(location.hash.slice(1)));
}

function showTables() {
  const wanted = search.value.trim().toLowerCase();
  const current = chosen();
  const found = tables.filter(table =>
    [table.name, table.state, ...table.findings.map(finding => finding.rule)].join(" ").toLowerCase().includes(wanted));
  byId("tables").replaceChildren(...found.slice(0, MOST_ROWS).map(table => {
    const link = element("a", "", table.name);
    link.setAttribute("href", `#${encodeURIComponent(table.name)}`);
    return element("tr", table === current ? "chosen" : "", element("td", "", link),
      element("td", `state ${table.state}`, table.state), element("td", "", roughly(table.lagSeconds)));
  }));
  byId("more").textContent = found.length > MOST_ROWS ? `${found.length - MOST_ROWS} more; search to find them.`
    : found.length === 0 ? "No table matches." : "";
  byId("summary").textContent = URGENCY.map(state => [tables.filter(table => table.state === state).length, state])
    .filter(([count]) => count).map(pair => pair.join(" ")).join(", ");
}

/** @param {[number, number][]} points */
function chart(points) {
  if (points.length < 2) return [element("p", "quiet", "The chart starts after a minute of running.")];
  const start = points[0][0];
  const span = points[points.length - 1][0] - start;
  const most = Math.max(1, ...points.map(([, lag]) => lag));
  const [picture, line] = ["svg", "polyline"].map(tag => document.createElementNS("http://www.w3.org/2000/svg", tag));
  picture.setAttribute("viewBox", "-1 -5 102 110");
  picture.setAttribute("preserveAspectRatio", "none");
  line.setAttribute("points", points.map(([time, lag]) => `${100 * (time - start) / span},${100 - 100 * lag / most}`).join(" "));
  picture.append(line);
  return [picture, element("p", "quiet", `The last ${roughly(span)}. From 0 to ${roughly(most)}.`)];
}

/** @param {string} help */
function wayOut(help) {
  return help.split("\n").flatMap(line => {
    if (!line.startsWith("accrete ")) return [element("p", "", line)];
    const command = element("pre", "", line);
    const button = element("button", "", "Copy");
    // The clipboard is there only on localhost and HTTPS. Elsewhere the command is left selected.
    button.onclick = () => {
      getSelection()?.selectAllChildren(command);
      navigator.clipboard?.writeText(line).then(() => { button.textContent = "Copied"; });
    };
    return [command, button];
  });
}

/** @param {Table} table */
function trouble(table) {
  const parts = [
    ...(table.heldAt && table.state === "held" ? [element("pre", "", table.heldAt)] : []),
    ...table.findings.flatMap((finding, i, all) => [
      ...(i > 0 && finding.statement && finding.statement !== all[i - 1].statement ? [element("pre", "", finding.statement)] : []),
      element("p", "", element("b", "", finding.rule), ` ${finding.column ? `${finding.column}: ` : ""}${finding.message}`),
      ...(finding.help === all[i + 1]?.help ? [] : wayOut(finding.help))]),
    ...(table.error ? [element("p", "failed", table.error.message), ...wayOut(table.error.help)] : []),
    ...(table.erasureRisk ? [element("p", "failed", table.erasureRisk)] : [])];
  return parts.length ? [element("section", "", ...parts)] : [];
}

/** @param {string | undefined} schema @returns {string[]} */
function lines(schema) {
  if (!schema) return [];
  /** @type {{key: string[], columns: {name: string, type: string, nullable: boolean}[]}} */
  const { key, columns } = JSON.parse(schema);
  return [...columns.map(column => `${column.name} ${column.type}${column.nullable ? "" : " not null"}`), `key (${key.join(", ")})`];
}

/** @param {Entry} entry */
function moment(entry) {
  const start = new Date(entry.happenedAt ?? entry.recordedAt ?? 0);
  const [before, after] = [lines(entry.schemaBefore), lines(entry.schemaAfter)];
  const diff = [
    ...before.filter(line => !after.includes(line)).map(line => element("div", "removed", `- ${line}`)),
    ...after.filter(line => !before.includes(line)).map(line => element("div", "added", `+ ${line}`))];
  const phases = ["noticed", "tried", "committed", "converged"].flatMap(phase => {
    const time = entry[`${phase}At`];
    return time ? [`${phase} +${roughly(Math.max(0, new Date(time).getTime() - start.getTime()) / 1000)}`] : [];
  });
  return element("li", "",
    element("p", "", element("b", "", entry.outcome ?? ""), ` ${entry.rules ?? ""} `, element("span", "quiet", start.toLocaleString())),
    ...(entry.statement && !entry.statement.startsWith("(") ? [element("pre", "", entry.statement)] : []),
    ...(diff.length ? [element("pre", "", ...diff)] : []),
    ...(entry.decidedBy === "accrete" ? [] : [element("p", "", `${entry.decidedBy}: ${entry.reason}`)]),
    element("p", "quiet", phases.join(" \u2192 ")));
}

async function showDetail() {
  const table = chosen();
  const query = table ? `?table=${encodeURIComponent(table.name)}` : "";
  /** @type {[{lag: [number, number][]}, {history: Entry[]}]} */
  const [{ lag }, { history }] = await Promise.all([load(`api/lag${query}`), table ? load(`api/history${query}`) : { history: [] }]);
  // Drawing it again for nothing would take away what the reader has selected.
  const content = JSON.stringify([{ ...table, lagSeconds: 0, asOf: "" }, lag, history]);
  if (table?.name !== chosen()?.name || content === shownDetail) return;
  shownDetail = content;
  byId("detail").replaceChildren(...(table
    ? [element("h2", "", `${table.name} `, element("span", `state ${table.state}`, table.state)), element("p", "quiet", table.detail),
      ...trouble(table), element("h3", "", "Lag"), ...chart(lag),
      element("h3", "", "Schema timeline"), element("ol", "", ...history.reverse().map(moment))]
    : [element("h2", "", "The worst lag of any table"), ...chart(lag), element("p", "", "Choose a table for its schema timeline.")]));
}

async function refresh() {
  let failure;
  try {
    /** @type {{tables: Table[], failure: string}} */
    const status = await load("api/status");
    tables = status.tables.sort((one, other) => URGENCY.indexOf(one.state) - URGENCY.indexOf(other.state));
    failure = status.failure;
    showTables();
    await showDetail();
  } catch (error) {
    failure = `No news from Accrete: ${error instanceof Error ? error.message : error}`;
  }
  byId("failure").textContent = failure;
  byId("failure").hidden = !failure;
}

search.oninput = showTables;
window.onhashchange = refresh;
setInterval(refresh, 5000);
refresh();
