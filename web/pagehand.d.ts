// Types for pagehand.mjs, pagehand-loader.mjs (`load` only) and the global `pagehand` of pagehand.js.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type Arguments = Record<string, any>;
export type Disposer = () => void;
/** A value, or a function that is read each time the value is needed. */
export type Live<T> = T | (() => T);
export type Target = Live<Element | string | null | undefined>;
export type Wording<Args = Arguments> = string | ((args: Args) => string);

export interface Progress {
  phase: "download" | "start" | "ready";
  /** Uncompressed bytes. */
  loaded: number;
  total: number;
}

export interface LoadOptions {
  /** Where the bundle's folder is served. By default, beside the loader. */
  baseUrl?: string | URL;
  /** The host's own Pyodide instance. */
  pyodide?: object;
  /** Names or wheel addresses, installed with micropip. */
  packages?: string[];
  onProgress?(progress: Progress): void;
}

export interface Feedback {
  reveal(target: Target): Promise<void> | void;
  moveCursor(target: Target): Promise<void> | void;
  /** Draws a press. The page receives no event. */
  click(target?: Target): Promise<void> | void;
  highlight(target: Target): void;
  setControlledRegion(target: Target, state?: "acting" | "done", stop?: () => void): void;
  clear(): void;
  /** Called just after the region is set to "done", with how the calls ended. */
  showOutcome?(outcome: "done" | "failed" | "stopped"): void;
}

export interface ActionContext {
  callId: string;
  /** Aborts when the user stops the call, or at its deadline. */
  signal: AbortSignal;
  /** Aborts when the view that registered the action goes. Check it after a wait, before changing anything. */
  viewSignal: AbortSignal;
  readonly feedback: Feedback;
  /** The `basis` that the action's `prepare` gave, as the gate last read it. */
  readonly basis: Json;
  readonly tables: Tables;
  /** Whether the user has said yes to this call, or to its action for the whole turn. */
  readonly confirmed: boolean;
  /** Tells the user how far a long action has got: in words, as a fraction from 0 to 1, or both. */
  progress(message?: string | null, fraction?: number | null): void;
  /**
   * Puts a further question to the user, while the deadline stands still. It rejects if the call is stopped. When a
   * `topic` comes up again after a yes, the question is for the whole turn.
   */
  ask(draft: Omit<Draft, "asks" | "basis">, options?: { topic?: string }): Promise<boolean>;
  /** If `isCurrent` gives false, the user has edited since and the step is kept. An aborted `signal` withdraws it. */
  onUndo(
    undo: () => unknown,
    options?: { isCurrent?(): boolean | Promise<boolean>; signal?: AbortSignal; label?: string },
  ): void;
  /**
   * Records the reversal as a call of the action `name`, which the assistant stores. It runs only if that action's
   * `currentState(args)` then gives `expect`, and only on this page's route, unless `route` names another.
   */
  undoWith(name: string, args: Arguments, options?: { expect?: unknown; route?: string }): void;
  /** Runs once a successful response is safely delivered. The place to navigate away. */
  afterResponse(later: () => unknown): void;
  /** Call it just before a click or a submit that may load another page, and that page will answer the call. */
  settleOnNextPage(): void;
  /** As the runtime's `waitFor`, but it rejects if the call is stopped. */
  waitFor(name: string, options?: { timeoutMs?: number }): Promise<boolean>;
}

/** What `prepare` and `preview` get. It works until they have answered. */
export type HookContext = Pick<ActionContext, "callId" | "signal" | "tables">;

/** Each row has one cell for each column. A date is ISO text. */
export interface Table<Cell = string | number | null> {
  columns: string[];
  rows: Cell[][];
}

/** As much of a stored table as a model is shown: `rows` are only the first. */
export interface TableSummary extends Table {
  table: string;
  row_count: number;
  notes?: string[];
}

/** The tables of the call's conversation. Both methods reject with an `ActionError` that names the cause. */
export interface Tables {
  /** All the rows of one SQLite SELECT. */
  query(sql: string): Promise<Table>;
  /** Stores the table, in place of any of that name. Give the summary as the action's result. */
  save(name: string, table: Table<unknown>): Promise<TableSummary>;
}

export interface Change {
  label: string;
  before?: unknown;
  after?: unknown;
  /** Rows with the same record are shown together under that name, each by its `field`, or else by its `label`. */
  record?: string | null;
  field?: string | null;
}

/** One value of a call that the user can edit. */
export interface CardField {
  /** The keys and positions that lead to it in the arguments. */
  path: (string | number)[];
  label: string;
  /** The JSON Schema of the value. Without it, the value itself says what kind of field it gets. */
  schema?: object;
  record?: string;
  /** What the field starts with, where the arguments say it in another way. */
  value?: Json;
  required?: boolean;
}

/** The rows of a job, or of a call that changes many records. */
export interface CardTable {
  columns: string[];
  rows: Json[][];
}

/** What an action's `prepare` has found out about one call. Its other fields fill in what this leaves out. */
export interface Draft {
  /** True asks the user, whatever the policy. */
  asks?: boolean;
  label?: string | null;
  prompt?: string | null;
  /** The words on the button that says yes. */
  button?: string | null;
  changes?: Change[] | null;
  table?: CardTable | null;
  /** False makes the card say that the step cannot be undone. */
  undoable?: boolean | null;
  /** What must be the same when the step runs, such as a record's version. */
  basis?: Json;
  /** The values that the user can edit, which may be none. A card then shows nothing else of the arguments. */
  fields?: CardField[] | null;
}

export interface Action<Args = any> {
  name: string;
  description?: string;
  /** JSON Schema, draft 2020-12 unless `$schema` says otherwise. */
  inputSchema?: object;
  /**
   * Return state read back after the change: it is the model's only evidence. A value with `toJSON` is converted, and
   * one that JSON would lose, such as `NaN` or a `Map`, is a "bad_result". Nothing can interrupt synchronous code.
   */
  run(args: Args, ctx: ActionContext): unknown;
  /** A function decides for each call. Anything but "auto" from it, an error included, asks. */
  policy?: "auto" | "confirm" | ((args: Args) => "auto" | "confirm" | Promise<"auto" | "confirm">);
  confirmScope?: "call" | "turn";
  /** The policy, the preview and an undo each get as long again. A `run` that throws after a stop is "declined". */
  timeoutMs?: number;
  label?: Wording<Args>;
  /** By default the label, or else the description, or else the name. */
  confirmPrompt?: Wording<Args>;
  confirmLabel?: Wording<Args>;
  preview?(args: Args, ctx: HookContext): Change[] | Promise<Change[]>;
  prepare?(args: Args, ctx: HookContext): Draft | Promise<Draft>;
  /** For an action that reverses another: what it would find now, to compare with what the reversal expects. */
  currentState?(args: Args): unknown;
  /** Only an undo can run it. No model is offered it, and `execute` refuses it. */
  reversalOnly?: boolean;
}

export interface ReversalCall {
  name: string;
  args: Arguments;
  expect: Json;
  route?: string;
}

/** The part of a page that is in reach. `data-pagehand="private"` and `"off"` do the same as the selectors. */
export interface PageScope {
  /** Nothing outside it is read or touched. */
  root?: Target;
  /** Its text and values never leave the page. */
  private?: string | readonly string[];
  /** It is neither read nor touched. */
  off?: string | readonly string[];
}

export interface PageActionOptions extends PageScope {
  /** True asks the user, false does not, and nothing keeps the default. It cannot loosen `data-pagehand="ask"`. */
  ask?(step: PageStep): boolean | null | void | Promise<boolean | null | void>;
  /** True makes a request need a yes, false lets it go without one, and nothing keeps the default. It cannot be async. */
  write?(request: PageRequest): boolean | null | void;
}

/** A request that a step has set off, before it leaves. */
export interface PageRequest {
  kind: "fetch" | "xhr" | "beacon" | "socket" | "form";
  /** "SEND" for a socket's frame. */
  method: string;
  url: string;
  /** "" unless it is text of at most 100,000 characters. */
  body: string;
  /** Whether the built-in rules take it for a write. */
  writes: boolean;
}

/** A step that is about to be taken. `fill_fields` makes one for each field. */
export interface PageStep {
  action: "click" | "press_key" | "fill_fields" | "drag";
  element: Element;
  role: string;
  name: string;
  /** The text of the row around the element, or "". */
  row: string;
  /** Whether the built-in rules would ask. */
  asks: boolean;
  /** The way of clicking, the key, or the value to fill in. */
  detail: FieldValue;
}

/** What a person would say: text, a number, a tick, an option's label, several labels, or an ISO date or time. */
export type FieldValue = string | number | boolean | readonly string[];

export interface PageOutline {
  /** The writes that the model has not heard the end of. `earlier` marks those of an earlier step. */
  requests?: { method: string; path: string; status: number | string; earlier?: true }[];
  title: string;
  url: string;
  outline: string;
  /** The `offset` at which `read_page` goes on. */
  next?: number;
  /** What live regions have said since the last result. */
  said?: string[];
}

/** What a step changed. After a move to another view, it has that view's `outline` in place of `changes`. */
export interface PageChanges extends Partial<PageOutline> {
  changes?: string;
  gone?: string;
  /** What the page itself does not show, such as the answer to a `confirm()`. */
  notes?: string[];
}

/** With an action's `ctx`, a step gets the cursor and ring, Stop, Undo for a fill, and an answer from the next page. */
export interface PageHelpers {
  /** The one control with this label or name. */
  find(name: string, role?: string): Element;
  read(target?: Target, ctx?: ActionContext): Promise<PageOutline>;
  value(target: Target): FieldValue | null;
  /** The row that a `preview` gives for filling this field. */
  change(target: Target, value: FieldValue): Change;
  /** Rejects with an `ActionError` if the field does not take the value. `message` is the page's own validation. */
  fill(
    target: Target,
    value: FieldValue,
    ctx?: ActionContext,
  ): Promise<{ label: string; value: FieldValue | null; message?: string; said?: string[]; notes?: string[] }>;
  click(target: Target, ctx?: ActionContext, how?: "click" | "double" | "right" | "hover"): Promise<PageChanges>;
  pressKey(target: Target, key: string, ctx?: ActionContext): Promise<PageChanges>;
  /** Gives the element once it is shown. A function may also give `true`. The default is 5,000 ms. */
  waitFor(target: Target | (() => boolean), ctx?: ActionContext, timeoutMs?: number): Promise<Element | undefined>;
  settled(ctx?: ActionContext): Promise<void>;
}

export interface PageContext {
  title: string;
  route?: string;
  summary?: string;
}

export interface Suggestion {
  label: string;
  message: string;
}

export interface StepProgress {
  message: string | null;
  fraction: number | null;
}

/** It needs a `title`, unless it only adds a `detail` or `suggestions`. */
export interface Page extends Partial<PageContext> {
  /** What this part of the page shows. Every registration's is added to the summary. */
  detail?: string;
  /** Requests to offer in an empty conversation. The newest registration that has them wins. */
  suggestions?: readonly (string | Suggestion)[];
  /** JSON data that changes when the user edits. A call planned before such a change is declined as stale. */
  revision?(): unknown;
}

export interface Declaration {
  name: string;
  description: string;
  inputSchema: Record<string, Json>;
}

export interface ToolCall {
  callId?: string;
  name: string;
  /** An object, or JSON text. */
  args?: object | string | null;
  requestId?: string;
}

export type FailureStatus = "unsupported" | "invalid_args" | "declined" | "timeout" | "failed";
export type DeclineReason =
  "user" | "stopped" | "no_handler" | "confirm_failed" | "not_claimed" | "stale" | "forbidden";

export type ActionResponse = { action: string; replayed?: true; editedArgs?: Arguments; note?: string } & (
  | { ok: true; status: "ok"; result: Json; message?: string }
  | {
      ok: false;
      status: FailureStatus;
      ran: boolean;
      message: string;
      reason?: DeclineReason | "bad_result" | "gone" | (string & {});
      detail?: string;
    }
);

interface CallEvent {
  callId: string;
  action: string;
  args: Arguments;
}

export interface StepEvent extends CallEvent {
  label: string;
}

export interface AuditEvent extends CallEvent {
  status: ActionResponse["status"] | "undone" | "undo_failed" | "edited";
  ran: boolean;
  reason?: string;
  /** Epoch milliseconds. */
  startedAt: number;
  durationMs: number;
  replayed?: true;
  /** The start of arguments that came as text but could not be read. */
  argsText?: string;
  /** For an edit: the arguments that take the place of `args`. */
  editedArgs?: Arguments;
}

export interface ConfirmRequest extends CallEvent {
  prompt: string;
  actionLabel?: string;
  scope: "call" | "turn";
  preview?: Change[];
  /** A job's steps in plain words. */
  steps?: string[];
  table?: CardTable;
  /** False if the step cannot be undone. */
  undoable?: boolean;
  /** Aborts once the question is moot. */
  signal: AbortSignal;
  /** True if the action is running already, and asks this through `ctx.ask`. */
  running?: boolean;
  /** The step's line in the transcript. */
  label?: string;
  /** The action's input schema, and the values that can be edited if its `prepare` has listed those. */
  schema?: Arguments;
  fields?: CardField[];
  /**
   * Gives why the arguments are refused. Or this question is withdrawn, and the handler is asked about those. It is
   * not enumerable, so a copy of the request lacks it.
   */
  edit?(args: Arguments): Promise<string | null>;
}

/** Only a literal `true` approves. */
export type Confirm = (request: ConfirmRequest) => boolean | Promise<boolean>;

export interface Observers {
  onStep?(event: StepEvent): void;
  onAudit?(event: AuditEvent): void;
  /** The registry or the undo history changed. */
  onChange?(): void;
  /** `stop()` was called, as the banner's Stop does. */
  onStop?(): void;
}

export interface RuntimeOptions extends Pick<Observers, "onStep" | "onAudit"> {
  feedback?: Feedback;
  confirm?: Confirm;
  /** What gets a frame while an action runs. The banner and its Stop button need it. */
  controlledRegion?: Target;
  /** Words to put before the document's title. */
  titleStatus?: { acting?: string; awaitingUser?: string };
  /** Default 30,000. */
  timeoutMs?: number;
  /** Default 1,200. */
  feedbackHoldMs?: number;
}

export interface ExecuteOptions {
  signal?: AbortSignal;
  confirm?: Confirm;
  /** False neither uses nor makes a turn grant. */
  grants?: boolean;
  /** Awaited after confirmation. Anything but `true` declines. */
  beforeRun?(): boolean | Promise<boolean>;
  /** Receives each `afterResponse` callback, to call once the response is saved. */
  holdAfterResponse?(later: () => void): void;
  /** Called when the action calls `settleOnNextPage`. The response is then held back while a page is loading. */
  onPageMayEnd?(): void;
  /** Takes what the action gives to `undoWith`, to store and to pass to `reverse` later. */
  onReversal?(reversal: ReversalCall): void;
  /** Becomes the action's `ctx.tables`. */
  tables?: Tables;
  /** An edit that the user made before the call's turn came. It counts as one made on its own question. */
  editedArgs?: Arguments;
  /** Called when the action calls `progress`. */
  onProgress?(progress: StepProgress): void;
}

export interface UndoResult {
  ok: boolean;
  undone: string[];
  /**
   * Why it halted. "edited": the state has changed, and it can be tried again. "gone": its action is not registered.
   * "elsewhere": it belongs to another route. "failed": it threw or overran, and is spent.
   */
  reason?: "edited" | "gone" | "nothing" | "failed" | "expired" | "elsewhere";
}

export interface ActionRuntime {
  /** Throws, and registers none, if one has an unknown field or a bad value. The newest action of a name wins. */
  register(actions: readonly Action[], page?: Live<Page | null | undefined>): Disposer;
  has(name: string): boolean;
  /** Whether it is registered or once was. Route calls by this, so that a late one still gets an answer. */
  shouldHandle(name: string): boolean;
  /** True once an action of that name is registered. False after `timeoutMs`, by default 10,000. */
  waitFor(name: string, options?: { timeoutMs?: number }): Promise<boolean>;
  list(): Declaration[];
  /** Ends the turn, unless `continuation` is true. */
  manifest(options?: { continuation?: boolean }): Declaration[];
  pageContext(): PageContext | null;
  suggestions(): Suggestion[];
  /** Never rejects. A call with the same ids, name and arguments as an earlier one gets that one's response. */
  execute(call: ToolCall, options?: ExecuteOptions): Promise<ActionResponse>;
  /** What that call would change. Null if it is not valid, or its action cannot say. Nothing runs. */
  preview(call: ToolCall): Promise<Change[] | null>;
  /** What that call's card would have, or why the call would be refused. Nothing runs. */
  check(
    call: ToolCall,
  ): Promise<{ label: string | null; preview: Change[] | null; fields: CardField[] | null } | { problem: string }>;
  observe(observers: Observers): Disposer;
  undoable(): { callId: string; action: string; label: string }[];
  undo(callId?: string): Promise<UndoResult>;
  undoTurn(): Promise<UndoResult>;
  /** Runs a stored reversal of that call. Anything but true from `beforeRun` halts it. */
  reverse(
    callId: string,
    reversal: ReversalCall,
    options?: { beforeRun?(): boolean | Promise<boolean> },
  ): Promise<UndoResult>;
  /** The line that this call's step would have, or null if the call is not valid. */
  label(call: { name: string; args?: Arguments | string }): string | null;
  stop(): void;
  endTurn(): void;
  dispose(): void;
}

export type QuestionLabel =
  | "title"
  | "approve"
  | "decline"
  | "turn"
  | "final"
  | "details"
  | "before"
  | "after"
  | "empty"
  | "unchanged"
  | "edit"
  | "review"
  | "back";

type HeaderValues = Record<string, string>;

/** `appKey` and `identity.userId` together own the conversations, so neither has a default. */
export interface AssistantContext {
  appKey: string;
  /** By default, the model is told to act through its tools and to report only their results. */
  systemPromptFragment?: string;
  currentPage?: string;
  userPermissions?: string[];
  identity: { userId: string; [more: string]: Json };
  selectedEntity?: { type: string; id: string; label?: string };
  toolTransport?: { kind: "in-process" } | { kind: "mcp"; endpoint: string };
}

/** A model that the page calls itself, through a proxy of yours that holds the key. */
export interface ModelOptions {
  baseUrl: string;
  model: string;
  /** Default: chosen from the URL, and otherwise "chat-completions". */
  api?: "chat-completions" | "responses" | "anthropic";
  maxOutputTokens?: number;
  effort?: "low" | "medium" | "high" | "xhigh" | "max";
  /** Default: true. */
  showReasoning?: boolean;
  timeoutMs?: number;
  maxHistoryChars?: number;
  route?: string;
  extraBody?: object;
  /** Chat Completions only. */
  tokenField?: string;
  /** Chat Completions only. */
  streamUsage?: boolean;
  /** Chat Completions and Responses only. */
  replayReasoning?: boolean;
  /** Anthropic only. */
  version?: string;
  /** Anthropic only. */
  directBrowserAccess?: boolean;
  /** Anthropic only. */
  promptCache?: boolean;
  /** Rounds for each user message. Default: 40. */
  maxIterations?: number;
  maxRetries?: number;
  approvalTtlMs?: number;
  undoTtlMs?: number;
  leaseMs?: number;
  attachmentQuotaBytes?: number;
}

export type AssistantOptions = {
  runtime?: ActionRuntime;
  /** Read for each request. For CSRF and login tokens, never a provider's key. */
  headers?: HeaderValues | (() => HeaderValues | Promise<HeaderValues>);
  /** By default, the conversation that this tab was in. */
  conversationId?: string;
  /** How many messages a conversation opens with. By default 50 for a panel, and all for `createAssistant`. */
  pageSize?: number;
  /** Offers the model an `ask_user` tool. The script tag turns it on. */
  askUser?: boolean;
  /** Hears each thumbs up or down. A server's `on_event` does too. */
  onFeedback?(feedback: { conversationId: string; messageId: string; rating: "up" | "down" | null }): unknown;
} & (
  | { endpoint: string }
  | { agui: { url: string; userId?: string } }
  | {
      model: ModelOptions;
      context: Live<AssistantContext>;
      /** For each user message. */
      budget?: { maxRequests: number; maxOutputTokens: number };
    }
);

export interface Attachment {
  id: string;
  name: string;
  /** Judged from the content. Every text file is "text/plain". */
  mediaType: string;
  size: number;
  /** Those that were read from a spreadsheet. */
  tables?: TableSummary[];
  /** Text is stored as UTF-8. If the user's file had other bytes, `readAttachment` gives them under this id. */
  originalId?: string;
  /** Why the model cannot read it, until it is sent. It can still be given to the page. */
  unread?: string;
}

export interface Message {
  id: string;
  role: "user" | "assistant" | "tool" | "system";
  content: string;
  createdAt: string;
  toolCalls?: { id: string; name: string; arguments: Json }[];
  toolCallId?: string;
  toolName?: string;
  metadata?: Record<string, Json>;
  /** What the model thought before this reply, where its provider shows that. */
  reasoning?: string;
  attachments?: Attachment[];
}

export interface Step {
  id: string;
  messageId: string;
  name: string;
  args: Json;
  label: string;
  status:
    "pending" | "waiting" | "running" | "ok" | "answered" | "declined" | "failed" | "not_run" | "unknown" | "undone";
  reason: string | null;
  /** What the model was told of the call. */
  result: string | null;
  durationMs: number | null;
  /** What a running action last said of how far it has got. */
  progress: StepProgress | null;
  /** Whether `args` are the user's own, and why the user declined the call, if they said. */
  edited: boolean;
  userReason: string | null;
}

export interface Question {
  id: string;
  /** An approval is for one of the host's tools, a confirmation for a page action, and an input is the model's. */
  kind: "approval" | "confirmation" | "input";
  callId: string;
  name: string;
  args: Json;
  prompt: string;
  actionLabel: string | null;
  scope: "call" | "turn";
  preview: Change[] | null;
  declineLabel: string | null;
  /** A job's steps in plain words. */
  steps: string[] | null;
  table: CardTable | null;
  /** False if the step cannot be undone. */
  undoable: boolean | null;
  expiresAt: string | null;
  /** The JSON Schema of an input's answer, or of arguments that can be edited. */
  schema: Arguments | null;
  editable: boolean;
  /** The values that can be edited, if the call's `prepare` has listed them. */
  fields: CardField[] | null;
  label: string | null;
  /** The later calls of the same action that this question shows too, and that its answer covers. */
  laterCalls: { callId: string; label: string | null; args: Arguments; fields: CardField[] | null }[];
}

export interface AssistantState {
  conversationId: string;
  status: "loading" | "idle" | "running" | "waiting";
  messages: Message[];
  /** Whether `loadEarlier()` would bring more messages. */
  hasEarlier: boolean;
  /** The reply that is arriving. */
  draft: string;
  /** What the model has thought so far for the reply that is streaming. */
  reasoning: string;
  /** A request to the model has failed `attempt` times, and is being sent again. */
  retrying: { attempt: number; message: string } | null;
  steps: Step[];
  questions: Question[];
  error: { code: string; message: string; retryable: boolean } | null;
  usage: { inputTokens: number; outputTokens: number };
  /** What the page's view offers to ask. Empty once the conversation has begun. */
  suggestions: Suggestion[];
  canPause: boolean;
  canUndo: boolean;
  undoableSteps: Step[];
  /** Whether `undo()` has halted at a step that `skipUndo()` can pass over. */
  canSkipUndo: boolean;
  /** The page to go to, if the next step to undo can only be undone there. */
  undoRoute: string | null;
  lastUndo: UndoResult | null;
  ratings: Record<string, "up" | "down">;
  /** Whether the backend has a way to take files. */
  canAttach: boolean;
  /** The files that will go with the next message. */
  attachments: Attachment[];
  /** The names of files that are on their way. */
  uploading: string[];
  /** Why a file was refused, or could not be read. */
  attachmentError: string | null;
}

/** Expected failures appear in the state's `error`, and reject nothing. */
export interface Assistant {
  getState(): AssistantState;
  subscribe(listener: (state: AssistantState) => void): Disposer;
  /** True once the message is stored. */
  send(text: string): Promise<boolean>;
  decide(
    questionId: string,
    decision: "approve" | "reject",
    reason?: string,
    rows?: { leaveOut?: number[]; tryFirst?: boolean },
  ): Promise<void>;
  /** Has the running job ask, after its present row, whether to go on. */
  pause(): void;
  /** Each of these two gives null, or what is wrong with the values. */
  answer(questionId: string, values: Arguments): Promise<string | null>;
  edit(questionId: string, args: Arguments, later?: Record<string, Arguments>): Promise<string | null>;
  rate(messageId: string, rating: "up" | "down" | null): Promise<boolean>;
  rename(conversationId: string, title: string): Promise<boolean>;
  stop(): Promise<void>;
  retry(): Promise<void>;
  undo(): Promise<void>;
  skipUndo(): Promise<void>;
  /** Until the status is idle or waiting. */
  wait(): Promise<void>;
  open(conversationId?: string): Promise<void>;
  /** Puts the page of messages that comes before the state's in front of them. */
  loadEarlier(): Promise<void>;
  newConversation(): Promise<void>;
  conversations(): Promise<{ id: string; title: string; updatedAt: string }[]>;
  /** The conversations whose title and text hold every word. Null, with `error` set, if the search failed. */
  search(text: string): Promise<{ id: string; title: string; updatedAt: string; excerpt: string }[] | null>;
  delete(conversationId: string): Promise<boolean>;
  dispose(): void;
  /** Uploads a file for the next message. False, with `attachmentError` set, if it was refused. */
  attach(file: File): Promise<boolean>;
  detach(attachmentId: string): Promise<void>;
  /** Gives nothing, with `attachmentError` set, if the file cannot be read. */
  readAttachment(attachmentId: string): Promise<Blob | null | undefined>;
}

export interface PanelLook {
  part?: "panel" | "surface" | "messages" | "composer";
  labels?: Record<string, string>;
  followOutput?: "always" | "when-at-bottom" | "never";
  /** Give nothing to have the message drawn as usual. */
  renderMessage?(message: Message): Node | string | false | null | undefined;
  /** A view in the place of a step's line. It is asked again whenever the step changes. */
  renderStep?(step: Step): Node | string | false | null | undefined;
  /** A view in the place of a card's preview. The prompt, the details and the buttons stay. */
  renderCard?(question: Question): Node | string | false | null | undefined;
  /** Only `true` lets an image in a reply load. */
  allowImage?(url: string): boolean;
  emptyState?: Node | string;
  header?: Node | string;
  /** Shown above the text field. */
  composer?: Node | string;
  /** False takes away the button, paste and drop for files. */
  attachments?: boolean;
  /** The keys that reach the text field from anywhere, as `aria-keyshortcuts` writes them, or "". By default "Control+.". */
  shortcut?: string;
}

/** A tool's parameters: a copy of the action's schema, in the subset that every provider takes. */
type PortableSchema = { type: "object"; [keyword: string]: Json };

/** What each provider's API takes as a tool, and as the result of a call. */
export interface ProviderShapes {
  "openai-chat": {
    tool: { type: "function"; function: { name: string; description: string; parameters: PortableSchema } };
    result: { role: "tool"; tool_call_id: string; content: string };
  };
  "openai-responses": {
    tool: { type: "function"; name: string; description: string; parameters: PortableSchema; strict: false };
    result: { type: "function_call_output"; call_id: string; output: string };
  };
  anthropic: {
    tool: { name: string; description: string; input_schema: PortableSchema };
    result: { type: "tool_result"; tool_use_id: string; content: string; is_error: boolean };
  };
}

export class ActionError extends Error {
  constructor(message: string, options?: { reason?: string; cause?: unknown });
  reason?: string;
}

export const version: string;
export function createActionRuntime(options?: RuntimeOptions): ActionRuntime;
/**
 * `defaults` count only on the call that creates the runtime. The script tag gives it drawn feedback, and the site's
 * first defaults replace the tag's whenever they come. Copies of one minor version of pagehand share it.
 */
export function getSharedActionRuntime(defaults?: RuntimeOptions): ActionRuntime;
export function resetSharedActionRuntime(): void;
export function createDomFeedback(options?: {
  /** "r,g,b", or a CSS colour. */
  accent?: Live<string>;
  banner?: Live<{ acting: string; done?: string; failed?: string; stopped?: string; cancel?: string }>;
}): Feedback;
export function noopFeedback(): Feedback;
/** `read_page`, `fill_fields`, `click` and the other page actions, to register like any others. Loaded on demand. */
export function createPageActions(options?: PageActionOptions): Promise<Action[]>;
/** The same reading, filling, clicking and waiting, for a site's own actions. Loaded on demand. */
export function createPageHelpers(options?: PageScope): Promise<PageHelpers>;
/** A modal dialog that asks one question at a time, above any library's modal. Escape declines. */
export function createDomConfirm(options?: { labels?: Live<Partial<Record<QuestionLabel, string>>> }): Confirm;
/** Draws in `container`, or docked at the foot of the window. Loaded on demand. */
export function mountInspector(
  runtime: ActionRuntime,
  container?: Target,
  options?: { labels?: Record<string, string> },
): Promise<Disposer>;
/** The chat panel. Loaded on demand. */
export function mountAssistant(
  container: Target,
  options: PanelLook & (AssistantOptions | { controller: Assistant }),
): Promise<Assistant & { readonly element: HTMLElement }>;
/** The panel's controller, for a host that draws its own. Loaded on demand. */
export function createAssistant(options: AssistantOptions): Promise<Assistant>;
/** Offers the actions to the browser's agent. Where the page has no WebMCP, it does nothing. */
export function exposeToWebMcp(runtime: ActionRuntime): Disposer & { readonly supported: boolean };
export function toProviderTools<Provider extends keyof ProviderShapes>(
  provider: Provider,
  manifest: readonly Declaration[],
): ProviderShapes[Provider]["tool"][];
export function toProviderResult<Provider extends keyof ProviderShapes>(
  provider: Provider,
  callId: string,
  response: ActionResponse,
): ProviderShapes[Provider]["result"];
/** Gives the last expression as JSON data. */
export function runPython(source: string): Promise<Json>;

export type Pagehand = Omit<typeof import("./pagehand.js"), "load">;
export function load(options?: LoadOptions): Promise<Pagehand>;

/** What the script tag's attributes cannot say: the panel's options, and those of `data-page-actions`. */
export type TagOptions = Omit<PanelLook, "part"> & Partial<AssistantOptions> & { pageActions?: PageActionOptions };

/** The global `pagehand`, which `pagehand.js` defines. */
export interface ScriptTag {
  load: typeof load;
  version: string;
  /** Registers with the shared runtime, without starting Python. A bad definition is logged once Python checks it. */
  register: ActionRuntime["register"];
  /** Call it from one of the page's own scripts. Once the panel is mounted, it no longer hears of changes. */
  configure(options: TagOptions): void;
  /** Opens the launcher's window. It throws if the tag has no `data-assistant`, as `close` does. */
  open(): void;
  close(): void;
}

declare global {
  const pagehand: ScriptTag;
}
