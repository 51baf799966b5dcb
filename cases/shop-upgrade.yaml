# For `seatrial rehearse --with`. seatrial.yaml names no charts, so that a bare rehearsal needs no helm.
state: fixtures/shop.yaml
charts: { old: charts/shop-1, new: charts/shop-2 }
