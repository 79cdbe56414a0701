# A Formula Student acceleration run with a motorcycle engine, its gearbox and its clutch.
# The car is invented.
vehicle:
  mass: 280 kg                  # with the driver
  wheelbase: 1550 mm
  com_height: 280 mm            # above the road
  rear_weight_fraction: 55 %
  wheel_radius: 230 mm
  wheel_inertia: 0.5 kg m^2     # the whole rear axle
  front_inertia: 0.4 kg m^2
  drag_area: 1.2 m^2            # coefficient times area
  downforce_area: 3.0 m^2
  rear_downforce_fraction: 55 %
  rolling_resistance: 0.015
tire:
  model: mf52                   # or `file: your_tire.tir`
  coefficients: {FNOMIN: 900 N, PCX1: 1.55, PDX1: 1.5, PDX2: -0.15, PEX1: 0.3, PKX1: 35, PKX3: -0.2}
drive:
  throttle: 100 %
  torque_curve:                 # the rev limiter cuts in just above the last speed
    speed: [3000, 6500, 9000, 11000, 12500]
    speed_unit: rpm
    value: [35, 52, 60, 56, 44]
    unit: Nm
  gear_ratio: 5.0               # the primary reduction times the sprockets' ratio
  efficiency: 90 %
  motor_inertia: 0.012 kg m^2
  gearbox:
    ratios: [2.75, 2.0, 1.667, 1.444, 1.304]
    shift_speed: [11500 rpm, 11500 rpm, 11500 rpm, 11500 rpm]    # or one for all
    shift_time: 80 ms
  clutch:
    launch_speed: 8000 rpm      # the driver slips the clutch to hold the engine here
initial:
  rollout: 0.3 m                # the clock starts at the line, this far ahead
stop: {distance: 75 m, time: 10 s}
report: {speeds: [100 km/h]}
