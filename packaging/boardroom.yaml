# `systemctl enable --now talkerd@boardroom` runs this file. Edit it, then try it with
#   sudo -u talkerd talkerd check /etc/talkerd/boardroom.yaml
# /usr/share/doc/talkerd/docs/install.md goes through the steps, and examples/ beside docs/ has other arrays.

room:
  name: boardroom # the topics are talkerd/boardroom/...

array:
  device: ReSpeaker # part of a name, or an id, from `talkerd devices`
  preset: respeaker-usb-v2
  position: [3, 2.5, 0.75] # metres from a corner of the floor
  yaw: 0 # `talkerd calibrate` finds it

zones:
  - {name: front, azimuth: [0, 180]}
  - {name: back, azimuth: [180, 360]}

state_dir: /var/lib/talkerd # the service's journal and privacy switch, which `check` and `record` read too

mqtt:
  broker: tcp://127.0.0.1:1883
  # username: boardroom
  # password_file: mqtt.secret
  # home_assistant: true
