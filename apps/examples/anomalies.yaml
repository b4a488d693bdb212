# Finds the stretches in which a series strays from its own recent past. Each file is one series of timestamp,value:
#   ./millrace run apps/examples/anomalies.yaml --set 'input=telemetry/*.csv'
name: anomalies
params: {input: "*.csv", output: incidents.csv, history: 2016, threshold: 5}
steps:
  - read: {path: "${input}", file_column: series, time: timestamp, schema: {value: f64}}
  # A row is judged by the rows before it, so that a spike cannot hide in its own spread.
  - rolling: {by: series, compute: {before: "lag(value, 1)"}}
  - rolling:
      by: series
      rows: ${history}
      compute: {seen: count(before), usual: mean(before), spread: std(before)}
  - map: {z: abs(value - usual) / spread}
  - filter: seen >= ${history} / 4 and z > ${threshold}
  - window: {by: series, session: 2h, compute: {rows: count(), worst: max(z), first_value: first(value)}}
  - write: ${output}
