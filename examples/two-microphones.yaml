# A Raspberry Pi with a ReSpeaker 2-mic HAT, at the edge of a desk. Two
# microphones cannot tell front from back, so the area lies on one side.
room:
  name: reception
  area: [[-1, 0.8], [1, 0.8], [1, 2.5], [-1, 2.5]]

array:
  device: seeed-2mic
  preset: respeaker-2mic-hat
  position: [0, 0, 1]
