# A 6.4 by 5 m room with a pair of microphones on each wall, an IP camera and a
# broker on the network. The origin is a corner of the floor.
room:
  name: boardroom
  area: [[0.3, 0.3], [6.1, 0.3], [6.1, 4.7], [0.3, 4.7]]

array:
  device: UMC1820 # as `talkerd devices` lists it
  microphones:
    - {channel: 1, position: [3.05, 0.12, 1.7]}
    - {channel: 2, position: [3.35, 0.12, 1.7]}
    - {channel: 3, position: [6.28, 2.35, 1.7]}
    - {channel: 4, position: [6.28, 2.65, 1.7]}
    - {channel: 5, position: [3.35, 4.88, 1.7]}
    - {channel: 6, position: [3.05, 4.88, 1.7]}
    - {channel: 7, position: [0.12, 2.65, 1.7]}
    - {channel: 8, position: [0.12, 2.35, 1.7]}
  pairs: [[1, 2], [3, 4], [5, 6], [7, 8]]
  reference: 9 # a copy of what the loudspeakers play

camera:
  source: rtsp://camera.example/stream2
  username: viewer
  password_file: camera.secret
  landmarks: # marks on the floor, and where the picture shows them
    - {position: [1.2, 2.5, 0], image: [0.185, 0.775]}
    - {position: [5.2, 2.5, 0], image: [0.815, 0.775]}
    - {position: [5.2, 4.5, 0], image: [0.701, 0.516]}
    - {position: [1.2, 4.5, 0], image: [0.299, 0.516]}

zones:
  - {name: lectern, area: [[0.3, 3.5], [1.8, 3.5], [1.8, 4.7], [0.3, 4.7]]}
  - {name: table, area: [[1.8, 1.2], [5.2, 1.2], [5.2, 3.8], [1.8, 3.8]]}
  - {name: screen, area: [[4, 4.3], [5.8, 4.3], [5.8, 5], [4, 5]], ignore: true}

mqtt:
  broker: tcp://broker.example:1883
  username: boardroom
  password_file: mqtt.secret
