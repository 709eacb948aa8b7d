-- A planetary gear, for a LuaPainter whose inputs are gears of 8 and 12 teeth. Its own mesh has 16.
local metal = gl.painter("MetalPainter")

local function planets(gear)
    for angle = 0, 270, 90 do
        gl.push()
        gl.rotate(angle, 0, 0, 1)
        gl.translate(24, 0, 0)
        gl.rotate(60 * time, 0, 0, 1)
        gl.draw(gear)
        gl.pop()
    end
end

function paint_mesh(gear16)
    gl.use(metal)
    gl.rotate(60 * time, 0, 1, 0)
    gl.translate(0, 0, 1)
    gl.color(0.3, 0.62, 0.42)
    gl.draw(gear16)

    gl.rotate(30 * time, 0, 0, 1)
    gl.color(0.76, 0.8, 0.92)
    planets(gear8)

    gl.translate(0, 0, -2)
    gl.color(0.98, 0.82, 0.42)
    planets(gear12)

    gl.rotate(-60 * time, 0, 0, 1)
    gl.color(0.62, 0.42, 0.86)
    gl.draw(gear12)
end
