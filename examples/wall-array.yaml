# A flat array hung upright under the screen. It gives bearings, and the area
# tells talkerd that nobody is behind the wall.
room:
  name: studio
  area: [[0.5, 1], [4.5, 1], [4.5, 4], [0.5, 4]]

array:
  device: UMA16
  preset: minidsp-uma-16
  position: [2.5, 0.05, 1.2]
  facing: upright
  yaw: 90 # it looks along +y, into the room

zones:
  - {name: left, azimuth: [90, 180]}
  - {name: right, azimuth: [0, 90]}
