# The chance of speech in each 32 ms of many recordings (mono, 16 kHz), by the Silero voice detector:
#   ./millrace run apps/examples/voice-detection.yaml --set model=$PWD/silero_vad_openvino_16k.onnx --set 'input=calls/*.wav'
name: voice-detection
params: {model: silero_vad_openvino_16k.onnx, input: "*.wav", output: voice.jsonl}
steps:
  - read: {path: "${input}", file_column: file}
  # Each frame repeats the last 64 samples of the one before, which the model wants as context.
  - frame: {column: sample, size: 576, step: 512, by: file}
  - model:
      path: ${model}
      inputs: {input: sample}
      state: {state: stateN}
      by: file
      outputs: {chance: output}
  - map:
      chance: chance[0]
      speech: chance > 0.5
  - select: [file, chance, speech]
  - write: ${output}
