import type { CSSProperties, ReactElement, ReactNode } from "react";
import type {
  Action,
  ActionRuntime,
  Assistant,
  AssistantOptions,
  Live,
  Message,
  Page,
  Pagehand,
  PanelLook,
} from "./pagehand.js";

/**
 * Keeps `actions` registered while the component is mounted. Write them inline: calls reach the latest render's
 * functions, and only a change to what is declared registers them again. It is safe under `StrictMode`.
 *
 * A call or an undo ends only once React has committed the state that it set. An undo and its `isCurrent` close over
 * the state from before the call, so have `isCurrent` read a ref or the DOM. The newest registration wins, and React
 * mounts children before their parent, so give `page` in one place. A bad action reaches your error boundary.
 */
export function useActions(
  runtime: ActionRuntime | PromiseLike<ActionRuntime> | null | undefined,
  actions: readonly Action[],
  page?: Live<Page | null | undefined>,
): void;

type Awaitable<T> = T | PromiseLike<T>;
type WithoutRuntime<Options> = Options extends unknown ? Omit<Options, "runtime"> : never;

/** Where a component's conversation comes from. Keep `api`, `runtime` and `controller` the same between renders. */
export type ConnectionProps = { api: Awaitable<Pagehand> } & (
  (WithoutRuntime<AssistantOptions> & { runtime?: Awaitable<ActionRuntime> }) | { controller: Awaitable<Assistant> }
);

/** The panel's own options, with React nodes in its slots. */
export type LookProps = Omit<PanelLook, "part" | "renderMessage" | "emptyState" | "header" | "composer"> & {
  /** Give nothing to have the message drawn as usual. It is a plain function, so it may not call hooks. */
  renderMessage?(message: Message): ReactNode;
  emptyState?: ReactNode;
  header?: ReactNode;
  /** Shown above the text field. */
  composer?: ReactNode;
  /** Gets the controller each time the component has mounted it. */
  onReady?(assistant: Assistant): void;
  /** For the element around the panel, which gives it its height. */
  className?: string;
  style?: CSSProperties;
};

/**
 * The whole chat panel. Like the others, it mounts again when a plain option changes, and the conversation carries on.
 * A failure to load is logged and shown, and reaches no error boundary.
 */
export function AssistantPanel(props: ConnectionProps & LookProps): ReactElement;
/** The panel's header and history around your own content. A `MessageList` or `Composer` inside shares its conversation. */
export function AssistantSurface(props: ConnectionProps & LookProps & { children?: ReactNode }): ReactElement;
/** The transcript, with its steps and questions. */
export function MessageList(props: LookProps | (ConnectionProps & LookProps)): ReactElement;
/** The text field, with Send and Stop. */
export function Composer(props: LookProps | (ConnectionProps & LookProps)): ReactElement;
