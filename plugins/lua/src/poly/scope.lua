-- Puts the canvas's functions and values in scope, and in the table `pw3`.
local functions, look_up, frames_per_second = ...

for name, value in next, {
  clamp = clamp, map = map, d2r = d2r, r2d = r2d, print = print, println = print, fps = frames_per_second,
  PI = math.pi, TPI = 2 * math.pi, HPI = math.pi / 2, QPI = math.pi / 4, E = math.exp(1), PHI = (1 + 5 ^ 0.5) / 2,
  INPUT = -1,
} do functions[name] = value end
for id = 0, 9 do functions["PARAM" .. id] = id end

local globals, next, rawset = _G, next, rawset
function version3()
  for name, value in next, functions do globals[name] = value end
end
version3()

local outside = {__index = function(of, name)
  local value = look_up(of, name)
  if value then rawset(of, name, value) end
  return value
end}
pw3 = setmetatable(functions, outside)
setmetatable(globals, outside)
