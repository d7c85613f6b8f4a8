// @ts-check
// The data that pages carry, for the type checker alone. page_data.rs, front_page.rs and table.rs write it.

/**
 * @typedef {'covered' | 'missed' | 'infeasible' | 'ignored'} Status
 * @typedef {{name: string, note?: string, href?: string, detail?: string, counts: [number, number][], figures?: number[]}} Row
 * @typedef {Row & {module: string, package: string, methods?: Row[]}} Group
 * @typedef {{criteria: string[], modules: Group[], packages: Group[], classes: Group[]}} IndexData
 * @typedef {{method: number, spot?: number, href?: string, field?: string, order: number, variable: string, text: string}} Definition
 * @typedef {{spot: number, through?: number[], variable: string, status: Status, text: string, href: string}} Leaving
 * @typedef {{text: string, place: string, href?: string}} Heading
 * @typedef {[writer: number, reader: number, status: Status, href: string, words: string]} Cell
 * @typedef {{name: string, label: string, count: [number, number], writers: Heading[], readers: Heading[], cells: Cell[]}} Field
 * @typedef {{status: Exclude<Status, 'infeasible'>, branches?: [Status, string][], tests?: number[]}} Line
 * @typedef {[name: string, outcome: string, overlapped: boolean]} Test
 *
 * @typedef {object} Pair
 * @property {string} id
 * @property {number} definition
 * @property {number} spot
 * @property {number[]} [through]
 * @property {Status} status
 * @property {string} text
 * @property {string} [level]
 * @property {string} [calls]
 * @property {number[]} [approach]
 * @property {number[]} [steps]
 * @property {number[]} [overwrittenAt]
 * @property {number} [tests]
 * @property {string[]} [notes]
 *
 * @typedef {object} SourceData
 * @property {string[]} criteria
 * @property {string} graphsFile
 * @property {string} scopeFlag
 * @property {(Row & {remarks?: string[]})[]} methods
 * @property {Definition[]} definitions
 * @property {Pair[]} pairs
 * @property {Field[]} [fields]
 * @property {Leaving[]} [leaving]
 * @property {Record<string, Line>} lines
 * @property {[line: number, sentence: string, href: string][]} steps
 * @property {[first: number, count: number][][]} testSets
 *
 * @typedef {'inheritance' | 'aggregation' | 'association'} Kind
 * @typedef {'missed' | 'covered' | 'unpredicted' | 'ignored' | 'possible'} Meeting
 * @typedef {{line: number, text: string, code?: string} & Partial<Record<Meeting, number[]>>} Statement
 * @typedef {{name: string, statements: Statement[]}} MethodStatements
 *
 * @typedef {object} RelationsData
 * @property {boolean} hasCoverage
 * @property {boolean} isExtended
 * @property {string[]} packages
 * @property {string} prefix
 * @property {{name: string, package: number, methods?: MethodStatements[]}[]} classes
 * @property {[from: number, to: number, kind: Kind, covered: number, total: number][]} links
 *
 * What relations.js makes of that.
 * @typedef {{from: ClassNode, to: ClassNode, kind: Kind, covered: number, total: number}} Link
 * @typedef {{name: string, label: string, href: string, leaving: Link[], entering: Link[]}} Place
 * @typedef {Place & {classes: ClassNode[]}} PackageNode
 * @typedef {Place & {home: PackageNode, methods: MethodStatements[]}} ClassNode
 */

/** @type {Test[]} */
var ducatTests;
/** @type {string[]} */
var ducatGraphs;
