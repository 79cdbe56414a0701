# A PI traction controller of your own, on a Formula Student car whose motor and tires lag.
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
  relaxation_length: 100 mm
road: {friction: 80 %}
drive:
  throttle: 100 %
  torque_curve:                 # the motor cuts out just above the last speed
    speed: [0, 5000, 6500]
    speed_unit: rpm
    value: [230, 230, 160]
    unit: Nm
  power_limit: 80 kW            # at the motor's shaft
  gear_ratio: 4.2
  efficiency: 96 %
  motor_inertia: 0.04 kg m^2
  time_constant: 10 ms          # the torque lags its request
controller:
  period: 10 ms
  parameters: {target: 0.07, feed_forward: 90, kp: 4, ki: 30}    # in SI
  memory: {filtered: 0, integral: 0, pending: 0}                 # kept between samples
  law: |
    torque = pending            # what the last sample worked out
    filtered += 0.6 * (wheel_speed - filtered)
    error = (speed * (1 + target) + 0.4) / wheel_radius - filtered
    wanted = feed_forward + kp * error + integral
    if 0 < wanted < demand:     # no wind-up
        integral += ki * error * dt
    pending = clip(wanted, 0, demand)
stop: {distance: 75 m, time: 10 s}
