// The half of the loader that is needed only once Python starts. It is fetched beside the interpreter, which keeps
// the entry scripts small.

export { connect } from "./api.js";
export { adopt, startInterpreter } from "./interpreter.js";
