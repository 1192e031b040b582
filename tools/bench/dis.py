"""Reads pairs of grey pictures, and writes for each the CPU seconds and the flow of DIS "fast", as float32."""

import sys
import time

import cv2
import numpy

width, height = map(int, sys.argv[1:])
cv2.setNumThreads(1)
dis = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
for first, second in numpy.frombuffer(sys.stdin.buffer.read(), numpy.uint8).reshape(-1, 2, height, width):
    started = time.process_time()
    flow = dis.calc(first, second, None)
    sys.stdout.buffer.write(numpy.float32(time.process_time() - started).tobytes() + flow.tobytes())
