package pipeline

import "talkerd/internal/sensing"

// Room is what the pipeline knows of a room and its sensors.
type Room = sensing.Room
