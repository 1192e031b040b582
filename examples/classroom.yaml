# An 8 by 6 m room with a pair of microphones above head height on each wall, a
# camera placed by tape measure, and metrics for a Prometheus on another host.
# One array on the ceiling is too small for such a room; see docs/hearing.md.
room:
  name: classroom
  area: [[0.3, 0.3], [7.7, 0.3], [7.7, 5.7], [0.3, 5.7]]

array:
  device: UMC1820
  microphones:
    - {channel: 1, position: [3.8, 0.1, 2.1]}
    - {channel: 2, position: [4.2, 0.1, 2.1]}
    - {channel: 3, position: [7.9, 2.2, 2.1]}
    - {channel: 4, position: [7.9, 2.6, 2.1]}
    - {channel: 5, position: [4.2, 5.9, 2.1]}
    - {channel: 6, position: [3.8, 5.9, 2.1]}
    - {channel: 7, position: [0.1, 3.2, 2.1]}
    - {channel: 8, position: [0.1, 2.8, 2.1]}
  pairs: [[1, 2], [3, 4], [5, 6], [7, 8]]

camera:
  source: rtsp://camera.example/stream2
  position: [7.9, 3, 2.4]
  look_at: [2, 3, 1]
  fov: 100

zones:
  - {name: board, area: [[0, 0], [2, 0], [2, 6], [0, 6]]}
  - {name: class, area: [[2, 0], [8, 0], [8, 6], [2, 6]]}

turns:
  switch: 1.5 # a short question does not move the camera
  end: 3 # nor does a pause at the board

mqtt:
  broker: ssl://broker.example:8883

http:
  listen: 0.0.0.0:8753
