# Driveline shuffle: an electric car's half-shafts ring after a step in torque.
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
tire: {model: peak, rated_load: 4 kN, peak_force: 4.4 kN, peak_slip: 12 %, relaxation_length: 0.2 m}
drive:
  torque:                       # press the pedal, then lift
    time: [0 s, 0.5 s, 2 s]
    value: [0 Nm, 120 Nm, -40 Nm]
    interpolation: step
  gear_ratio: 9
  efficiency: 95 %
  motor_inertia: 0.05 kg m^2
  time_constant: 10 ms          # the torque lags its request
  shaft:                        # both half-shafts together, at the wheel
    stiffness: 11000 Nm/rad
    damping: 25 Nm s/rad
initial: {speed: 10 km/h}
stop: {time: 3 s}
output: {interval: 2 ms}
