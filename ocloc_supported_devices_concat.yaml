ocloc:
  device_ip_versions:
    - 0x3000000
    - 0x3004000
    - 0x3008000
    - 0x300c000
    - 0x3010000
    - 0x3028000
    - 0x30dc000
    - 0x30dc001
    - 0x30dc004
    - 0x30dc008
    - 0x30e0000
    - 0x30e0004
    - 0x30e0005
    - 0x30e4000
    - 0x30f0000
    - 0x30f0001
    - 0x30f0003
    - 0x30f0005
    - 0x30f0006
    - 0x30f0007
    - 0x30f4007
    - 0x3118000
    - 0x3118004
    - 0x311c000
    - 0x311c004
    - 0x3128000
    - 0x3128004
    - 0x5004000
    - 0x5004001
    - 0x5004004
    - 0x5008000
    - 0x5010000
    - 0x5010001
    - 0x5010004
    - 0x7800000
    - 0x7800004
    - 0x7804000
    - 0x780c000
    - 0x780c001
    - 0x7810000
    - 0x7810004
    - 0x7814000
    - 0x7814001
    - 0x7814004
    - 0x8c28000
    - 0x8c28004
    - 0x8c2c000
  ip_to_dev_rev_id:
    - ip: 0x3000000
      revision_id: 0
      device_id: 0x9a49
    - ip: 0x3000000
      revision_id: 0
      device_id: 0x9a40
    - ip: 0x3000000
      revision_id: 0
      device_id: 0x9a59
    - ip: 0x3000000
      revision_id: 0
      device_id: 0x9a60
    - ip: 0x3000000
      revision_id: 0
      device_id: 0x9a68
    - ip: 0x3000000
      revision_id: 0
      device_id: 0x9a70
    - ip: 0x3000000
      revision_id: 0
      device_id: 0x9a78
    - ip: 0x3004000
      revision_id: 0
      device_id: 0x4c80
    - ip: 0x3004000
      revision_id: 0
      device_id: 0x4c8a
    - ip: 0x3004000
      revision_id: 0
      device_id: 0x4c8b
    - ip: 0x3004000
      revision_id: 0
      device_id: 0x4c8c
    - ip: 0x3004000
      revision_id: 0
      device_id: 0x4c90
    - ip: 0x3004000
      revision_id: 0
      device_id: 0x4c9a
    - ip: 0x3008000
      revision_id: 0
      device_id: 0x4680
    - ip: 0x3008000
      revision_id: 0
      device_id: 0x4682
    - ip: 0x3008000
      revision_id: 0
      device_id: 0x4688
    - ip: 0x3008000
      revision_id: 0
      device_id: 0x468a
    - ip: 0x3008000
      revision_id: 0
      device_id: 0x468b
    - ip: 0x3008000
      revision_id: 0
      device_id: 0x4690
    - ip: 0x3008000
      revision_id: 0
      device_id: 0x4692
    - ip: 0x3008000
      revision_id: 0
      device_id: 0x4693
    - ip: 0x3008000
      revision_id: 0
      device_id: 0xa780
    - ip: 0x3008000
      revision_id: 0
      device_id: 0xa781
    - ip: 0x3008000
      revision_id: 0
      device_id: 0xa782
    - ip: 0x3008000
      revision_id: 0
      device_id: 0xa783
    - ip: 0x3008000
      revision_id: 0
      device_id: 0xa788
    - ip: 0x3008000
      revision_id: 0
      device_id: 0xa789
    - ip: 0x3008000
      revision_id: 0
      device_id: 0xa78a
    - ip: 0x3008000
      revision_id: 0
      device_id: 0xa78b
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46a0
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46b0
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46a1
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46a3
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46a6
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46a8
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46aa
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x462a
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x4626
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x4628
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46b1
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46b3
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46c0
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46c1
    - ip: 0x300c000
      revision_id: 0
      device_id: 0x46c3
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa7a0
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa720
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa7a8
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa7a1
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa721
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa7a9
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa7aa
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa7ab
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa7ac
    - ip: 0x300c000
      revision_id: 0
      device_id: 0xa7ad
    - ip: 0x3010000
      revision_id: 0
      device_id: 0x46d0
    - ip: 0x3010000
      revision_id: 0
      device_id: 0x46d1
    - ip: 0x3010000
      revision_id: 0
      device_id: 0x46d2
    - ip: 0x3010000
      revision_id: 0
      device_id: 0x46d3
    - ip: 0x3010000
      revision_id: 0
      device_id: 0x46d4
    - ip: 0x3028000
      revision_id: 0
      device_id: 0x4905
    - ip: 0x3028000
      revision_id: 0
      device_id: 0x4906
    - ip: 0x3028000
      revision_id: 0
      device_id: 0x4907
    - ip: 0x3028000
      revision_id: 0
      device_id: 0x4908
    - ip: 0x3028000
      revision_id: 0
      device_id: 0x4909
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x4f80
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x4f81
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x4f82
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x4f83
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x4f84
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x5690
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x5691
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x5692
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x56a0
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x56a1
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x56a2
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x56c0
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x56c2
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x56be
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x56bf
    - ip: 0x30dc000
      revision_id: 0
      device_id: 0x56af
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x4f80
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x4f81
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x4f82
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x4f83
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x4f84
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x5690
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x5691
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x5692
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x56a0
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x56a1
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x56a2
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x56c0
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x56c2
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x56be
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x56bf
    - ip: 0x30dc001
      revision_id: 1
      device_id: 0x56af
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x4f80
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x4f81
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x4f82
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x4f83
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x4f84
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x5690
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x5691
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x5692
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x56a0
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x56a1
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x56a2
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x56c0
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x56c2
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x56be
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x56bf
    - ip: 0x30dc004
      revision_id: 4
      device_id: 0x56af
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x4f80
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x4f81
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x4f82
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x4f83
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x4f84
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x5690
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x5691
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x5692
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x56a0
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x56a1
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x56a2
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x56c0
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x56c2
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x56be
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x56bf
    - ip: 0x30dc008
      revision_id: 8
      device_id: 0x56af
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x4f87
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x4f88
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x5693
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x5694
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x5695
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x56a5
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x56a6
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x56b0
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x56b1
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x56ba
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x56bb
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x56bc
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x56bd
    - ip: 0x30e0000
      revision_id: 0
      device_id: 0x56c1
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x4f87
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x4f88
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x5693
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x5694
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x5695
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x56a5
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x56a6
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x56b0
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x56b1
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x56ba
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x56bb
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x56bc
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x56bd
    - ip: 0x30e0004
      revision_id: 4
      device_id: 0x56c1
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x4f87
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x4f88
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x5693
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x5694
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x5695
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x56a5
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x56a6
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x56b0
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x56b1
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x56ba
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x56bb
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x56bc
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x56bd
    - ip: 0x30e0005
      revision_id: 5
      device_id: 0x56c1
    - ip: 0x30e4000
      revision_id: 0
      device_id: 0x5696
    - ip: 0x30e4000
      revision_id: 0
      device_id: 0x5697
    - ip: 0x30e4000
      revision_id: 0
      device_id: 0x56a3
    - ip: 0x30e4000
      revision_id: 0
      device_id: 0x56a4
    - ip: 0x30e4000
      revision_id: 0
      device_id: 0x56b2
    - ip: 0x30e4000
      revision_id: 0
      device_id: 0x56b3
    - ip: 0x30e4000
      revision_id: 0
      device_id: 0x4f85
    - ip: 0x30e4000
      revision_id: 0
      device_id: 0x4f86
    - ip: 0x30f0000
      revision_id: 0
      device_id: 0xbd0
    - ip: 0x30f0001
      revision_id: 1
      device_id: 0xbd0
    - ip: 0x30f0003
      revision_id: 3
      device_id: 0xbd5
    - ip: 0x30f0003
      revision_id: 3
      device_id: 0xbd6
    - ip: 0x30f0003
      revision_id: 3
      device_id: 0xbd7
    - ip: 0x30f0003
      revision_id: 3
      device_id: 0xbd8
    - ip: 0x30f0003
      revision_id: 3
      device_id: 0xbd9
    - ip: 0x30f0003
      revision_id: 3
      device_id: 0xbda
    - ip: 0x30f0003
      revision_id: 3
      device_id: 0xbdb
    - ip: 0x30f0003
      revision_id: 3
      device_id: 0xb69
    - ip: 0x30f0003
      revision_id: 3
      device_id: 0xb6e
    - ip: 0x30f0005
      revision_id: 5
      device_id: 0xbd5
    - ip: 0x30f0005
      revision_id: 5
      device_id: 0xbd6
    - ip: 0x30f0005
      revision_id: 5
      device_id: 0xbd7
    - ip: 0x30f0005
      revision_id: 5
      device_id: 0xbd8
    - ip: 0x30f0005
      revision_id: 5
      device_id: 0xbd9
    - ip: 0x30f0005
      revision_id: 5
      device_id: 0xbda
    - ip: 0x30f0005
      revision_id: 5
      device_id: 0xbdb
    - ip: 0x30f0005
      revision_id: 5
      device_id: 0xb69
    - ip: 0x30f0005
      revision_id: 5
      device_id: 0xb6e
    - ip: 0x30f0006
      revision_id: 6
      device_id: 0xbd5
    - ip: 0x30f0006
      revision_id: 6
      device_id: 0xbd6
    - ip: 0x30f0006
      revision_id: 6
      device_id: 0xbd7
    - ip: 0x30f0006
      revision_id: 6
      device_id: 0xbd8
    - ip: 0x30f0006
      revision_id: 6
      device_id: 0xbd9
    - ip: 0x30f0006
      revision_id: 6
      device_id: 0xbda
    - ip: 0x30f0006
      revision_id: 6
      device_id: 0xbdb
    - ip: 0x30f0006
      revision_id: 6
      device_id: 0xb69
    - ip: 0x30f0006
      revision_id: 6
      device_id: 0xb6e
    - ip: 0x30f0007
      revision_id: 7
      device_id: 0xbd5
    - ip: 0x30f0007
      revision_id: 7
      device_id: 0xbd6
    - ip: 0x30f0007
      revision_id: 7
      device_id: 0xbd7
    - ip: 0x30f0007
      revision_id: 7
      device_id: 0xbd8
    - ip: 0x30f0007
      revision_id: 7
      device_id: 0xbd9
    - ip: 0x30f0007
      revision_id: 7
      device_id: 0xbda
    - ip: 0x30f0007
      revision_id: 7
      device_id: 0xbdb
    - ip: 0x30f0007
      revision_id: 7
      device_id: 0xb69
    - ip: 0x30f0007
      revision_id: 7
      device_id: 0xb6e
    - ip: 0x30f4007
      revision_id: 7
      device_id: 0xbd4
    - ip: 0x3118000
      revision_id: 0
      device_id: 0x7d40
    - ip: 0x3118000
      revision_id: 0
      device_id: 0x7d45
    - ip: 0x3118000
      revision_id: 0
      device_id: 0x7d67
    - ip: 0x3118000
      revision_id: 0
      device_id: 0x7d41
    - ip: 0x3118004
      revision_id: 4
      device_id: 0x7d40
    - ip: 0x3118004
      revision_id: 4
      device_id: 0x7d45
    - ip: 0x3118004
      revision_id: 4
      device_id: 0x7d67
    - ip: 0x3118004
      revision_id: 4
      device_id: 0x7d41
    - ip: 0x311c000
      revision_id: 0
      device_id: 0x7d55
    - ip: 0x311c000
      revision_id: 0
      device_id: 0x7dd5
    - ip: 0x311c004
      revision_id: 4
      device_id: 0x7d55
    - ip: 0x311c004
      revision_id: 4
      device_id: 0x7dd5
    - ip: 0x3128000
      revision_id: 0
      device_id: 0x7d51
    - ip: 0x3128000
      revision_id: 0
      device_id: 0x7dd1
    - ip: 0x3128004
      revision_id: 4
      device_id: 0x7d51
    - ip: 0x3128004
      revision_id: 4
      device_id: 0x7dd1
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe202
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe209
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe20b
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe20c
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe20d
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe210
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe211
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe212
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe215
    - ip: 0x5004000
      revision_id: 0
      device_id: 0xe216
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe202
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe209
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe20b
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe20c
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe20d
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe210
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe211
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe212
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe215
    - ip: 0x5004001
      revision_id: 1
      device_id: 0xe216
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe202
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe209
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe20b
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe20c
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe20d
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe210
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe211
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe212
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe215
    - ip: 0x5004004
      revision_id: 4
      device_id: 0xe216
    - ip: 0x5008000
      revision_id: 0
      device_id: 0xe220
    - ip: 0x5008000
      revision_id: 0
      device_id: 0xe221
    - ip: 0x5008000
      revision_id: 0
      device_id: 0xe222
    - ip: 0x5008000
      revision_id: 0
      device_id: 0xe223
    - ip: 0x5010000
      revision_id: 0
      device_id: 0x6420
    - ip: 0x5010000
      revision_id: 0
      device_id: 0x64a0
    - ip: 0x5010000
      revision_id: 0
      device_id: 0x64b0
    - ip: 0x5010001
      revision_id: 1
      device_id: 0x6420
    - ip: 0x5010001
      revision_id: 1
      device_id: 0x64a0
    - ip: 0x5010001
      revision_id: 1
      device_id: 0x64b0
    - ip: 0x5010004
      revision_id: 4
      device_id: 0x6420
    - ip: 0x5010004
      revision_id: 4
      device_id: 0x64a0
    - ip: 0x5010004
      revision_id: 4
      device_id: 0x64b0
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb080
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb081
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb082
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb083
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb084
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb085
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb086
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb087
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb08f
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb0a0
    - ip: 0x7800000
      revision_id: 0
      device_id: 0xb0b0
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb080
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb081
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb082
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb083
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb084
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb085
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb086
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb087
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb08f
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb0a0
    - ip: 0x7800004
      revision_id: 4
      device_id: 0xb0b0
    - ip: 0x7804000
      revision_id: 0
      device_id: 0xb090
    - ip: 0x780c000
      revision_id: 0
      device_id: 0xfd80
    - ip: 0x780c000
      revision_id: 0
      device_id: 0xfd81
    - ip: 0x780c001
      revision_id: 1
      device_id: 0xfd80
    - ip: 0x780c001
      revision_id: 1
      device_id: 0xfd81
    - ip: 0x7810000
      revision_id: 0
      device_id: 0xd740
    - ip: 0x7810000
      revision_id: 0
      device_id: 0xd743
    - ip: 0x7810000
      revision_id: 0
      device_id: 0xd744
    - ip: 0x7810004
      revision_id: 4
      device_id: 0xd740
    - ip: 0x7810004
      revision_id: 4
      device_id: 0xd743
    - ip: 0x7810004
      revision_id: 4
      device_id: 0xd744
    - ip: 0x7814000
      revision_id: 0
      device_id: 0xd741
    - ip: 0x7814000
      revision_id: 0
      device_id: 0xd742
    - ip: 0x7814000
      revision_id: 0
      device_id: 0xd745
    - ip: 0x7814001
      revision_id: 1
      device_id: 0xd741
    - ip: 0x7814001
      revision_id: 1
      device_id: 0xd742
    - ip: 0x7814001
      revision_id: 1
      device_id: 0xd745
    - ip: 0x7814004
      revision_id: 4
      device_id: 0xd741
    - ip: 0x7814004
      revision_id: 4
      device_id: 0xd742
    - ip: 0x7814004
      revision_id: 4
      device_id: 0xd745
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd750
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd751
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd752
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd753
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd754
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd755
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd756
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd757
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd75f
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd74a
    - ip: 0x8c28000
      revision_id: 0
      device_id: 0xd74b
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd750
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd751
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd752
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd753
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd754
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd755
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd756
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd757
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd75f
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd74a
    - ip: 0x8c28004
      revision_id: 4
      device_id: 0xd74b
    - ip: 0x8c2c000
      revision_id: 0
      device_id: 0x674c
  acronym:
    tgl: 0x3000000
    tgllp: 0x3000000
    rkl: 0x3004000
    adl-s: 0x3008000
    rpl-s: 0x3008000
    adl-p: 0x300c000
    rpl-p: 0x300c000
    adl-n: 0x3010000
    dg1: 0x3028000
    acm-g10: 0x30dc008
    ats-m150: 0x30dc008
    dg2-g10: 0x30dc008
    dg2: 0x30dc008
    acm-g11: 0x30e0005
    ats-m75: 0x30e0005
    dg2-g11: 0x30e0005
    acm-g12: 0x30e4000
    dg2-g12: 0x30e4000
    pvc-sdv: 0x30f0001
    pvc: 0x30f0007
    pvc-vg: 0x30f4007
    arl-s: 0x3118004
    arl-u: 0x3118004
    mtl-m: 0x3118004
    mtl-s: 0x3118004
    mtl-u: 0x3118004
    mtl: 0x3118004
    mtl-h: 0x311c004
    mtl-p: 0x311c004
    arl-h: 0x3128004
    bmg-g21: 0x5004000
    bmg: 0x5004000
    bmg-g31: 0x5008000
    lnl-m: 0x5010004
    ptl-h: 0x7800004
    ptl: 0x7800004
    ptl-u: 0x7804000
    wcl: 0x780c001
    nvl-hx: 0x7810004
    nvl-s: 0x7810004
    nvl-ul: 0x7810004
    nvl-h: 0x7814004
    nvl-u: 0x7814004
    nvl-p: 0x8c28004
    cri: 0x8c2c000
  family_groups:
    xe: [0x3000000, 0x3004000, 0x3008000, 0x300c000, 0x3010000, 0x3028000, 0x30dc000, 0x30dc001, 0x30dc004, 0x30dc008, 0x30e0000, 0x30e0004, 0x30e0005, 0x30e4000, 0x30f0000, 0x30f0001, 0x30f0003, 0x30f0005, 0x30f0006, 0x30f0007, 0x30f4007, 0x3118000, 0x3118004, 0x311c000, 0x311c004, 0x3128000, 0x3128004]
    xe2: [0x5004000, 0x5004001, 0x5004004, 0x5008000, 0x5010000, 0x5010001, 0x5010004]
    xe3: [0x7800000, 0x7800004, 0x7804000, 0x780c000, 0x780c001, 0x7810000, 0x7810004, 0x7814000, 0x7814001, 0x7814004]
    xe3p: [0x8c28000, 0x8c28004, 0x8c2c000]
  release_groups:
    gen12lp: [0x3000000, 0x3004000, 0x3008000, 0x300c000, 0x3010000, 0x3028000]
    xe-hpg: [0x30dc000, 0x30dc001, 0x30dc004, 0x30dc008, 0x30e0000, 0x30e0004, 0x30e0005, 0x30e4000]
    xe-hpc: [0x30f0000, 0x30f0001, 0x30f0003, 0x30f0005, 0x30f0006, 0x30f0007]
    xe-hpc-vg: [0x30f4007]
    xe-lpg: [0x3118000, 0x3118004, 0x311c000, 0x311c004]
    xe-lpgplus: [0x3128000, 0x3128004]
    xe2-hpg: [0x5004000, 0x5004001, 0x5004004, 0x5008000]
    xe2-lpg: [0x5010000, 0x5010001, 0x5010004]
    xe3-lpg: [0x7800000, 0x7800004, 0x7804000, 0x780c000, 0x780c001, 0x7810000, 0x7810004, 0x7814000, 0x7814001, 0x7814004]
    xe3p-lpg: [0x8c28000, 0x8c28004]
    xe3p-xpc: [0x8c2c000]
