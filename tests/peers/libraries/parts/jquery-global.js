// jQuery UI looks for a global, so this module is imported before it.
import jQuery from "jquery";

globalThis.jQuery = jQuery;
