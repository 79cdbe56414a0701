# A road car with a manual gearbox, over a quarter of a mile.
# The car is invented.
vehicle:
  mass: 1400 kg
  wheelbase: 2.7 m
  com_height: 0.52 m            # above the road
  rear_weight_fraction: 48 %
  wheel_radius: 0.32 m
  wheel_inertia: 2.4 kg m^2     # the whole rear axle
  front_inertia: 2.2 kg m^2
  drag_area: 0.65 m^2           # coefficient times area
  rolling_resistance: 0.012
tire: {model: peak, rated_load: 4 kN, peak_force: 4.4 kN, peak_slip: 12 %}
drive:
  throttle: 100 %
  torque_curve:                 # the rev limiter cuts in just above the last speed
    speed: [1000, 2400, 4400, 6000, 6800]
    speed_unit: rpm
    value: [150, 220, 250, 235, 200]
    unit: Nm
  gear_ratio: 3.6               # the final drive
  efficiency: 90 %
  motor_inertia: 0.16 kg m^2    # the engine and its flywheel
  gearbox:
    ratios: [3.6, 2.2, 1.54, 1.21, 1.0, 0.8]
    shift_speed: 6600 rpm
    shift_time: 0.3 s
  clutch:
    launch_speed: 3000 rpm      # the driver slips the clutch to hold the engine here
stop: {distance: 402.3 m, time: 30 s}
report: {speeds: [60 mph, 100 km/h]}
