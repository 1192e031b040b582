# A USB array on the table and nothing else. It gives bearings, so the zones are
# sectors. With no broker named, subscribe to the embedded one at 127.0.0.1:1883.
room:
  name: huddle

array:
  device: ReSpeaker
  preset: respeaker-usb-v2
  position: [0, 0, 0.75]

zones:
  - {name: window, azimuth: [45, 135]}
  - {name: sofa, azimuth: [135, 315]}
  - {name: screen, azimuth: [315, 45], ignore: true}
