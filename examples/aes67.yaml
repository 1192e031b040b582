# Microphones on a Dante or AES67 network. Put the SDP text that the sender
# shows for its flow in aes67.sdp. All of them must be in that one flow.
room:
  name: council
  area: [[0.3, 0.3], [6.1, 0.3], [6.1, 4.7], [0.3, 4.7]]

array:
  source: aes67.sdp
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
