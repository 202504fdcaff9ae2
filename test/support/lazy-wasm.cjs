// V8 would spend half of the embedded database's start on optimising code that a test ends too soon to profit by.
require('node:v8').setFlagsFromString('--wasm-tiering-budget=2000000000');
