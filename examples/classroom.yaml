# An array on the ceiling, a camera placed by tape measure, and metrics for a
# Prometheus on another host.
room:
  name: classroom
  area: [[0, 0], [8, 0], [8, 6], [0, 6]]

array:
  device: UMA16
  preset: minidsp-uma-16
  position: [4, 3, 2.8]
  yaw: 90
  facing: down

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
