# A network camera and its own microphone. It tells who talks and when, and
# frames them in the picture. The camera must allow two clients.
room:
  name: lobby

array:
  source: rtsp://camera.example/stream2
  username: viewer
  password_file: camera.secret
  microphones:
    - {channel: 1}

camera:
  source: rtsp://camera.example/stream2
  username: viewer
  password_file: camera.secret
