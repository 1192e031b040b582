# The least that works: one microphone. It tells who talks and when, but not where.
room:
  name: office

array:
  device: USB
  microphones:
    - {channel: 1}
