# A standing start on the default load-dependent tire of the Simscape and Engee blocks.
# The car is invented.
vehicle:
  mass: 1500 kg
  wheelbase: 2.8 m
  com_height: 0.55 m            # above the road
  rear_weight_fraction: 48 %
  wheel_radius: 0.32 m
  wheel_inertia: 2.4 kg m^2     # the whole rear axle
  front_inertia: 2.2 kg m^2
  drag_area: 0.65 m^2           # coefficient times area
  rolling_resistance: 0.012
tire:
  model: mf52
  coefficients: {FNOMIN: 4000 N, PCX1: 1.685, PDX1: 1.21, PDX2: -0.037, PEX1: 0.344, PEX2: 0.095,
    PEX3: -0.02, PKX1: 21.51, PKX2: -0.163, PKX3: 0.245, PHX1: -0.002, PHX2: 0.002}
slip: {vxlow: 1 m/s, smoothing: 0.1, min: -1.5, max: 1.5}    # the blocks' own settings
drive: {torque: 2200 Nm}
stop: {time: 5 s}
