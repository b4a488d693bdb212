# The launcher runs this once after a build, to record the classes that a usual run loads.
params: {out: target}
rejects: ${out}/rejects.jsonl
steps:
  - {id: rows, read: warm-up.csv}
  - map: {q: n // (n - 2), v: f32(value) * 2 + 1}
  - filter: site != 'none' and time > '2000-01-01'
  - write: ${out}/warm-up.csv
  - frame: {column: v, size: 16, by: site, tail: pad}
  - map: {p: "log(power_spectrum(v * hann(16)) + 1)", e: "sqrt(mean(v * v))", best: "argmax(v[:4])"}
  - write: ${out}/warm-up.jsonl
  - select: p
  - limit: 10
  - write: ${out}/warm-up.npy
  - read: {path: warm-up.jsonl, file_column: file}
  - explode: x
  - write: {discard: true}
  - {id: timed, read: {path: warm-up.csv, time: time}}
  - rolling: {by: site, rows: 2, compute: {usual: mean(value), before: "lag(value, 1)"}}
  - {id: smooth, rolling: {by: site, rows: all, compute: {level: "ewma(value, 0.1)"}}}
  - {id: windows, from: timed, window: {by: site, tumble: 1s, compute: {count: count(), peak: max(value)}}}
  - {from: [smooth, windows], join: {by: site, between: [0s, 1s]}}
  - write: ${out}/warm-up.arrow
  - {id: arrays, read: warm-up.npy}
  - {id: counts, read: {generate: {rows: 2}}}
  - {from: [arrays, counts], zip: {}}
  - write: {discard: true}
