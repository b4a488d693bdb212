# Loudness and spectrum of each voiced frame of some mono recordings:
#   ./millrace run apps/examples/speech-features.yaml --set 'input=recordings/*.wav'
name: speech-features
params: {input: "*.wav", output: features.jsonl}
steps:
  - read: {path: "${input}", file_column: file}
  - frame: {column: sample, size: 256, step: 128, by: file}
  - map:
      rms: sqrt(mean(sample * sample))
      p: power_spectrum(sample * hann(256))
      low: sum(p[:32]) / sum(p)
      db: 10 * log10(max(p))
  - filter: rms > 0.02
  - select: [file, rms, low, db]
  - write: ${output}
