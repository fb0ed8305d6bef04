/** @import { Child } from "./dom.js" */

/**
 * The signal aborts when the page is left.
 * @typedef {(query: URLSearchParams, signal: AbortSignal) => Child} Page
 */

/**
 * @typedef {"monitor" | "viewer" | "operator" | "admin"} Role
 * @typedef {{name: string, role: Role}} Caller
 * @typedef {{id: number, at: string, by: string, action: string, target: string,
 *   count: number}} AuditRecord
 */

/** @typedef {Record<string, string | number | null | undefined>} Query */

/**
 * JSON text exactly as the gateway sent it.
 * @typedef {string} RawJson
 */

/**
 * @template T
 * @typedef {{items: T[], next: string | null}} Listing
 */

/**
 * @typedef {{version: string, now: string, nodes: number, open_windows: number,
 *   quarantined_windows: number, stuck_windows: StuckWindow[],
 *   last_event_id: number, sources: Source[], sinks: Sink[],
 *   live_nodes: LiveNode[], differences: Difference[], unmatched: Unmatched[],
 *   database_change: {kind: string, noticed_at: string, message: string | null} | null,
 *   abandoned_slots: AbandonedSlot[]}} Status
 * @typedef {{kind: "rule" | "sink", name: string, source: string | null, reason: string | null}} Unmatched
 * @typedef {{count: number, bound: string, examined?: number, overtaken?: number}} Count
 * @typedef {{name: string, lag_bytes: number, retained_wal_bytes: number}} ReplicationSlot
 * @typedef {{source: string, slot: ReplicationSlot}} AbandonedSlot
 * @typedef {{id: string, source: string, rule: string, since: string, reason: string}} StuckWindow
 * @typedef {{id: string, host: string, started_at: string}} LiveNode
 * @typedef {{part: string, versions: {fingerprint: string | null, nodes: string[]}[]}} Difference
 * @typedef {{name: string, type: string, path: string | null, rules: Rule[], watches: Watch[],
 *   last_refused_at: string | null, to_copy: {at: string, value: string}[],
 *   fetch: Fetch | null}} Source
 * @typedef {{state: "starting" | "polling" | "connected" | "failing",
 *   last_success_at: string | null, next_at: string | null, failing_since: string | null,
 *   error: string | null, advice: string | null, warnings: Warning[],
 *   slot: ReplicationSlot | null}} Fetch
 * @typedef {{at: string, what: string | null, advice: string}} Warning
 * @typedef {{at: string, source: string | null, method: string, status: number, reason: string,
 *   body: string | null}} Refusal
 * @typedef {{name: string, description: string | null, open_windows: number}} Rule
 * @typedef {{from: string, step_seconds: number, series: Series[]}} Activity
 * @typedef {{source: string, rule: string, received: number[], released: number[],
 *   rejected: number[], closed_in: number, closed_out: number}} Series
 */

/**
 * @typedef {{event_id: string, event_type: string, entity_id: string | null, data: RawJson}} Held
 * @typedef {Held & {id: string, source: string, rule: string, key: string, strategy: string,
 *   count: number, first_seen_at: string, last_seen_at: string, flush_at: string,
 *   waiting_for: "limit" | "not_during" | null}} OpenWindow
 * @typedef {Held & {id: number, created_at: string, occurred_at: string | null,
 *   source: {name: string, rule?: string, closed_by?: string}, meta: RawJson}} Envelope
 * @typedef {Held & {id: number, created_at: string, source: string, rule: string,
 *   reason: string}} Rejected
 * @typedef {{id: string, source: string, rule: string, entity_id: string | null,
 *   event_type: string, count: number, quarantined_at: string, reason: string}} Quarantined
 * @typedef {{at: string, source: string, rule: string | null, fate: string, detail: string,
 *   flush_at: string | null, event: number | null, count: number, since: string | null,
 *   last_seen_at: string | null, arrivals: number, resent: number,
 *   window: string | null, event_type: string | null}} HistoryItem
 */

/**
 * @typedef {"silence" | "timeout" | "threshold"} WatchStrategy
 * @typedef {{name: string, strategy: WatchStrategy, description: string, waiting: number,
 *   fired: number}} Watch
 * @typedef {{id: string, source: string, watch: string, strategy: WatchStrategy, key: string,
 *   count: number, last_seen_at: string | null, due_at: string | null, fired_at: string | null,
 *   data: RawJson}} WatchedKey
 */

/**
 * @typedef {{name: string, type: string | null, target: string | null, filter: string | null,
 *   state: "active" | "failing" | "paused" | "absent", queues: boolean, backlog: number,
 *   oldest_seconds: number, dead_letters: number, replays: number,
 *   failing_since: string | null, paused_since: string | null, last_error: string | null,
 *   elsewhere: boolean}} Sink
 * @typedef {{command?: string, method?: string, url?: string, headers?: Record<string, string>,
 *   body?: string}} SentRequest
 * @typedef {{at: string, millis: number | null, status: number | null, reason: string | null,
 *   answer: string | null, request: SentRequest | null}} Attempt
 * @typedef {Attempt & {delivered: boolean, event: number, count: number}} RecentAttempt
 * @typedef {{from_id: number, to_id: number, count: number, exact: boolean}} Replay
 * @typedef {{sink: string, state: string, attempts: number | null,
 *   next_attempt_at: string | null, last_error: string | null, reason: string | null,
 *   at: string | null, failed_attempts: Attempt[]}} DeliveryState
 * @typedef {{event: Envelope, sinks: DeliveryState[]}} Journey
 * @typedef {{attempts: number, last_error: string, died_at: string, event: Envelope,
 *   request: SentRequest | null}} DeadLetter
 */

/**
 * @typedef {{totals: RuleTotals[], present_totals: RuleTotals[], keys: KeyTrace[],
 *   watch_totals: Record<string, {seen: number, fired: number, resolved: number}>,
 *   unfinished: number, present_unfinished: number, truncated: boolean, notes: string[]}} Trial
 * @typedef {{rule: string, received: number, released: number, reverted: number,
 *   outcomes: Record<string, number>, rejections: Record<string, number>}} RuleTotals
 * @typedef {{rule: string, key: string, watch: boolean,
 *   inputs: {at: string, outcome: string, value: string | null}[],
 *   windows: {opened_at: string, closed_at: string, count: number, reverted: boolean,
 *     cancelled?: boolean}[],
 *   outputs: {at: string, count: number, value: string | null}[]}} KeyTrace
 */

export {};
