# The third upshift is due only for a moment, as the spinning wheel regains grip.
vehicle: {mass: 280, wheelbase: 1.55, com_height: 0.28, wheel_radius: 0.23, wheel_inertia: 0.5, front_inertia: 0.4,
  rear_weight_fraction: 0.55, drag_area: 1.2, downforce_area: 3.0, rear_downforce_fraction: 0.55, rolling_resistance: 0.015}
tire:
  model: mf52
  coefficients: {FNOMIN: 900, PCX1: 1.55, PDX1: 1.5, PDX2: -0.15, PEX1: 0.3, PKX1: 35, PKX3: -0.2}
drive:
  throttle: 1
  gear_ratio: 7.435483870967742
  efficiency: 0.9
  motor_inertia: 0.012
  torque_curve:
    speed: [300, 700, 950, 1150, 1310]
    value: [35, 52, 60, 56, 44]
  gearbox:
    ratios: [2.75, 2.0, 1.667, 1.444, 1.304]
    shift_speed: 1082.258064516129
    shift_time: 0.08
  clutch: {launch_speed: 850}
stop: {time: 3}
output: {interval: 0.03}
