# Made by bindings/generate from include/gjc. Do not edit.
