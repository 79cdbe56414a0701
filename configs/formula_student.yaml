# A Formula Student acceleration run: 75 m under the 80 kW limit.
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
  torque_curve:                 # the motor cuts out just above the last speed
    speed: [0, 5000, 6500]
    speed_unit: rpm
    value: [230, 230, 160]
    unit: Nm
  power_limit: 80 kW            # at the motor's shaft
  gear_ratio: 4.2
  efficiency: 96 %
  motor_inertia: 0.04 kg m^2
  traction_control: {slip: 10 %}    # the tread runs 10% faster than the car
initial:
  rollout: 0.3 m                # the clock starts at the line, this far ahead
stop: {distance: 75 m, time: 10 s}
report: {speeds: [100 km/h]}
