// Python takes longest to start, so it does not wait for the editor's many modules.
import { $, engine } from "./common.js";

if ($("main").dataset.exercise) engine();
