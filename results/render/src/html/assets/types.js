// @ts-check
// The data that pages carry, for the type checker alone. The Rust files of the folder above write it.

/**
 * @typedef {'covered' | 'missed' | 'infeasible' | 'ignored'} Status
 * @typedef {[covered: number, total: number]} Count
 * @typedef {{counts: Count[], note?: string}} Figures
 * @typedef {Figures & {name: string, href?: string, detail?: string, figures?: number[]}} Row
 * @typedef {Row & {module?: string, package?: string, page?: string, methods?: number}} Group
 * @typedef {Figures & {name: string, package: string, file: string, figures: number[]}} FieldRow
 * @typedef {{criteria: string[], packages: [number, Figures][], classes: [number, Figures, methods: number][], methodsFile: string, fields?: FieldRow[]}} IndexData
 * @typedef {{kind: string, name: string, detail?: string, stem?: string, link: () => string}} Found
 *
 * @typedef {object} Names
 * @property {[module: string, name: string][]} packages
 * @property {{name: string, package: number, stem: string}[]} classes
 * @property {[kind: string, name: string, file: string][]} pages
 *
 * @typedef {{method: number, spot?: number, href?: string, field?: string, order: number, variable: string, text: string}} Definition
 * @typedef {{spot: number, through?: number[], variable: string, status: Status, text: string, href: string}} Leaving
 * @typedef {{text: string, place: string, href?: string}} Heading
 * @typedef {[writer: number, reader: number, status: Status, href: string, words: string]} Cell
 * @typedef {{name: string, label: string, count: [number, number], writers: Heading[], readers: Heading[], cells: Cell[]}} Field
 * @typedef {{status: Exclude<Status, 'infeasible'>, branches?: [Status, string][], tests?: number[], missed?: string[]}} Line
 * @typedef {{line: number, status: Status, text: string, chip?: string, href?: string}} Finding
 * @typedef {[test: number, numbers: string, outcome: string, overlapped: boolean]} Run
 * @typedef {[first: number, count: number][]} TestSet
 *
 * @typedef {object} Pair
 * @property {string} id
 * @property {number} definition
 * @property {number} spot
 * @property {number[]} [through]
 * @property {Status} status
 * @property {number} [missedOn]
 * @property {string} text
 * @property {string} [level]
 * @property {string} [calls]
 * @property {number[]} [approach]
 * @property {number[]} [steps]
 * @property {number[]} [overwrittenAt]
 * @property {number} [tests]
 * @property {string[]} [notes]
 *
 * @typedef {object} Code
 * @property {{name: string, line: number}[]} classes
 * @property {{class: number, name: string, line: number, isForDefaults?: boolean}[]} methods
 * @property {Record<string, Line>} lines
 *
 * @typedef {object} ScopeData
 * @property {string} scope
 * @property {string} stem
 * @property {string[]} criteria
 * @property {Code} [code]
 * @property {string} [graphsFile]
 * @property {string} scopeFlag
 * @property {Figures} totals
 * @property {Figures[]} classes
 * @property {(Figures & {remarks?: string[]})[]} methods
 * @property {{tokens: [id: number, line: number, column: number, length: number][], chips: [number, {line?: number, header?: number}, string][]}} spots
 * @property {Definition[]} definitions
 * @property {Pair[]} pairs
 * @property {Field[]} [fields]
 * @property {Leaving[]} [leaving]
 * @property {Finding[]} [findings]
 * @property {[line: number, sentence: string, href: string][]} steps
 * @property {TestSet[]} testSets
 *
 * A scope's data, with what it shares with the page.
 * @typedef {ScopeData & {code: Code, scopeOfGraphs: string, testSetsOfLines: TestSet[]}} SourceData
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
 * @property {{name: string, package: number, page?: [string, string], methods?: MethodStatements[]}[]} classes
 * @property {[from: number, to: number, kind: Kind, covered: number, total: number][]} links
 *
 * What relations.js makes of that.
 * @typedef {{from: ClassNode, to: ClassNode, kind: Kind, covered: number, total: number}} Link
 * @typedef {{name: string, label: string, href: string, leaving: Link[], entering: Link[]}} Place
 * @typedef {Place & {classes: ClassNode[]}} PackageNode
 * @typedef {Place & {home: PackageNode, page?: [file: string, name: string], methods: MethodStatements[]}} ClassNode
 */

/** @type {{tests: [owner: string, name: string, whole: string][], runs: Run[]}} */
var ducatTests;
/** @type {Names} */
var ducatNames;
/** @type {string} */
var ducatPacked;
