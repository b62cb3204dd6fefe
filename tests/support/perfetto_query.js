// Runs SQL on a trace with Perfetto's WebAssembly trace processor: no npm package, browser or socket.
// usage: node perfetto_query.js DIR TRACE SQL...   (DIR holds engine_bundle.js and trace_processor.wasm)
// Prints one line for each query: a JSON array of rows. Exits with 1 on a load or SQL error.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const [directory, trace, ...queries] = process.argv.slice(2);

function fail(text) {
  console.error(String(text));
  process.exit(1);
}

// The processor speaks protobuf. Numbers below are fields of Perfetto's trace_processor.proto.

function varint(number) {
  const bytes = [];
  for (; number > 127; number = Math.floor(number / 128)) bytes.push(number % 128 | 128);
  return Buffer.from([...bytes, number]);
}
const numberField = (field, number) => Buffer.concat([varint(field * 8), varint(number)]);
const bytesField = (field, bytes) =>
  Buffer.concat([varint(field * 8 + 2), varint(bytes.length), bytes]);

function readVarint(bytes, cursor) {
  let value = 0n;
  for (let shift = 0n; ; shift += 7n) {
    const byte = bytes[cursor.at++];
    value |= BigInt(byte & 127) << shift;
    if (!(byte >= 128)) return value;
  }
}

// Returns a function from a field's number to the list of its values.
function decode(bytes = Buffer.alloc(0)) {
  const fields = new Map();
  for (const cursor = {at: 0}; cursor.at < bytes.length;) {
    const key = Number(readVarint(bytes, cursor));
    const type = key & 7;
    let value = type === 0 || type === 2 ? readVarint(bytes, cursor) : type === 1 ? 8 : 4;
    if (type !== 0) value = bytes.subarray(cursor.at, cursor.at += Number(value));
    if (!fields.has(key >> 3)) fields.set(key >> 3, []);
    fields.get(key >> 3).push(value);
  }
  return field => fields.get(field) || [];
}

function failOn(stage, [error]) {
  if (error && error.length) fail(`${stage}: ${error}`);
}

// Returns a function that calls one method of the processor and returns its replies.
function connect() {
  let chunks;
  let sequence = 0;
  const port = {postMessage: data => chunks.push(Buffer.from(data))};
  self.onmessage({data: port});
  return (method, body = Buffer.alloc(0)) => {
    chunks = [];
    const request = Buffer.concat([numberField(1, sequence++), numberField(2, method), body]);
    port.onmessage({data: bytesField(1, request)}); // the replies arrive before this returns
    const replies = decode(Buffer.concat(chunks))(1).map(reply => decode(reply));
    for (const reply of replies) failOn('call', reply(5));
    return replies;
  };
}

function load(call) {
  const data = fs.readFileSync(trace);
  const step = 16 << 20;
  for (let at = 0; at < data.length; at += step) {
    const [reply] = call(1, bytesField(101, data.subarray(at, at + step)));
    failOn('load', decode(reply(201)[0])(2));
  }
  failOn('load', decode(call(2)[0](212)[0])(1));
}

// Each cell as JSON text, because JSON.stringify refuses 64-bit integers.
function cellsOf(batch) {
  const integers = Buffer.concat(batch(2));
  const reals = Buffer.concat(batch(3));
  const texts = Buffer.concat(batch(5)).toString().split('\0');
  const cursor = {at: 0, real: 0, text: 0};
  return [...Buffer.concat(batch(1))].map(type => {
    if (type === 2) return String(BigInt.asIntN(64, readVarint(integers, cursor)));
    if (type === 3) return JSON.stringify(reals.readDoubleLE(8 * cursor.real++));
    return type === 4 ? JSON.stringify(texts[cursor.text++]) : 'null';
  });
}

function query(call, sql) {
  const results = call(3, bytesField(103, bytesField(1, Buffer.from(sql))))
    .map(reply => decode(reply(203)[0]));
  for (const result of results) failOn('sql', result(2));
  const keys = results[0](1).map(column => JSON.stringify(String(column)));
  const cells = results.flatMap(result => result(3)).flatMap(batch => cellsOf(decode(batch)));
  const rows = [];
  for (let at = 0; at < cells.length; at += keys.length)
    rows.push(`{${keys.map((key, column) => `${key}:${cells[at + column]}`)}}`);
  return `[${rows}]`;
}

// The bundle is written for a web worker: give it the three globals it looks for.
globalThis.self = {location: {href: ''}};
globalThis.importScripts = () => {};
globalThis.XMLHttpRequest = class {
  open(method, name) { this.name = name; }
  send() { this.response = fs.readFileSync(path.join(directory, path.basename(this.name))); }
};
vm.runInThisContext(fs.readFileSync(path.join(directory, 'engine_bundle.js'), 'utf8'));

setImmediate(() => {
  const call = connect();
  load(call);
  for (const sql of queries) console.log(query(call, sql));
});
